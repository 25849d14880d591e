CREATE TABLE "artifacts" (
	"hash" text PRIMARY KEY NOT NULL,
	"text" text NOT NULL
);
--> statement-breakpoint
ALTER TABLE "evaluations" ADD COLUMN "artifact" text;--> statement-breakpoint
ALTER TABLE "programs" ADD COLUMN "artifact" text;