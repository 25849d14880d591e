ALTER TABLE "calls" ADD COLUMN "turn" json;--> statement-breakpoint
ALTER TABLE "calls" ADD COLUMN "draft" json;