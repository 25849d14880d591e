CREATE TABLE "answers" (
	"key" text PRIMARY KEY NOT NULL,
	"problem" text NOT NULL,
	"model" text NOT NULL,
	"prompt" json NOT NULL,
	"reply" text,
	"tokens" integer NOT NULL,
	"usd" double precision,
	"created_at" timestamp with time zone NOT NULL
);
