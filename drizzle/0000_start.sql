CREATE TABLE "blobs" (
	"hash" text PRIMARY KEY NOT NULL,
	"content" "bytea" NOT NULL,
	"is_text" boolean NOT NULL
);
--> statement-breakpoint
CREATE TABLE "calls" (
	"search" text NOT NULL,
	"number" integer NOT NULL,
	"candidate" integer,
	"operator" text NOT NULL,
	"purpose" text NOT NULL,
	"model" text NOT NULL,
	"prompt" json NOT NULL,
	"status" text NOT NULL,
	"reply" text,
	"reasoning" text,
	"error" text,
	"input_tokens" integer NOT NULL,
	"output_tokens" integer NOT NULL,
	"usd" double precision,
	"estimated" boolean NOT NULL,
	"milliseconds" double precision NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "calls_search_number_pk" PRIMARY KEY("search","number")
);
--> statement-breakpoint
CREATE TABLE "candidates" (
	"search" text NOT NULL,
	"number" integer NOT NULL,
	"problem" text NOT NULL,
	"step" integer NOT NULL,
	"island" integer NOT NULL,
	"operator" text NOT NULL,
	"parents" json NOT NULL,
	"inspirations" json NOT NULL,
	"model" text,
	"call" integer,
	"base" text,
	"block" json,
	"idea" text,
	"program" text,
	"fingerprint" text,
	"length" integer NOT NULL,
	"status" text NOT NULL,
	"error" text,
	"sequence" integer,
	"evaluation" uuid,
	"score" double precision,
	"interval" json,
	"measurements" integer NOT NULL,
	"test_score" double precision,
	"fitness" double precision,
	"merit" double precision,
	"metrics" json NOT NULL,
	"signature" text,
	"stage_scores" json NOT NULL,
	"champion" boolean NOT NULL,
	"excluded" boolean NOT NULL,
	"cost" json NOT NULL,
	"spent" json NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "candidates_search_number_pk" PRIMARY KEY("search","number")
);
--> statement-breakpoint
CREATE TABLE "evaluations" (
	"id" uuid PRIMARY KEY NOT NULL,
	"problem" text NOT NULL,
	"program" text NOT NULL,
	"search" text,
	"candidate" integer,
	"split" text NOT NULL,
	"stage" text NOT NULL,
	"seed" bigint NOT NULL,
	"result" json NOT NULL,
	"created_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "events" (
	"search" text NOT NULL,
	"sequence" integer NOT NULL,
	"type" text NOT NULL,
	"candidate" integer,
	"data" json,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "events_search_sequence_pk" PRIMARY KEY("search","sequence")
);
--> statement-breakpoint
CREATE TABLE "job_files" (
	"hash" text PRIMARY KEY NOT NULL,
	"content" "bytea" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "job_results" (
	"id" text PRIMARY KEY NOT NULL,
	"answer" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "notes" (
	"search" text NOT NULL,
	"number" integer NOT NULL,
	"kind" text NOT NULL,
	"candidate" integer,
	"text" text NOT NULL,
	"data" json,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "notes_search_number_pk" PRIMARY KEY("search","number")
);
--> statement-breakpoint
CREATE TABLE "parts" (
	"search" text NOT NULL,
	"hash" text NOT NULL,
	"text" text NOT NULL,
	CONSTRAINT "parts_search_hash_pk" PRIMARY KEY("search","hash")
);
--> statement-breakpoint
CREATE TABLE "problems" (
	"hash" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"version" integer NOT NULL,
	"builtin" boolean NOT NULL,
	"runtime" text NOT NULL,
	"manifest" json NOT NULL,
	"files" json NOT NULL,
	"seed_score" double precision,
	"seed_picture" text,
	"check" json,
	"notes" json NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "problems_name_version_unique" UNIQUE("name","version")
);
--> statement-breakpoint
CREATE TABLE "programs" (
	"hash" text PRIMARY KEY NOT NULL,
	"entry" text NOT NULL,
	"files" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "searches" (
	"id" text PRIMARY KEY NOT NULL,
	"problem" text NOT NULL,
	"label" text,
	"strategy" text NOT NULL,
	"settings" json NOT NULL,
	"models" json NOT NULL,
	"concurrency" integer NOT NULL,
	"seed" bigint NOT NULL,
	"budget" json NOT NULL,
	"status" text NOT NULL,
	"reason" text,
	"fault" boolean NOT NULL,
	"busy" boolean NOT NULL,
	"guidance" text,
	"sequence" integer NOT NULL,
	"counts" json NOT NULL,
	"usage" json NOT NULL,
	"first" json,
	"best" json,
	"comparison" text,
	"forked_from" text,
	"owner" text,
	"idempotency_key" text,
	"request_hash" text,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "searches_idempotencyKey_unique" UNIQUE("idempotency_key")
);
--> statement-breakpoint
CREATE TABLE "tokens" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"hash" text NOT NULL,
	"role" text NOT NULL,
	"cap_usd" double precision,
	"deleted_usd" double precision NOT NULL,
	"revoked" boolean NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "tokens_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "workers" (
	"id" text PRIMARY KEY NOT NULL,
	"host" text NOT NULL,
	"version" text NOT NULL,
	"runtimes" json NOT NULL,
	"threads" integer NOT NULL,
	"busy" integer NOT NULL,
	"finished" bigint NOT NULL,
	"jobs" json NOT NULL,
	"seen_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "calls" ADD CONSTRAINT "calls_search_searches_id_fk" FOREIGN KEY ("search") REFERENCES "public"."searches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "candidates" ADD CONSTRAINT "candidates_search_searches_id_fk" FOREIGN KEY ("search") REFERENCES "public"."searches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "evaluations" ADD CONSTRAINT "evaluations_problem_problems_hash_fk" FOREIGN KEY ("problem") REFERENCES "public"."problems"("hash") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "evaluations" ADD CONSTRAINT "evaluations_search_searches_id_fk" FOREIGN KEY ("search") REFERENCES "public"."searches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "events" ADD CONSTRAINT "events_search_searches_id_fk" FOREIGN KEY ("search") REFERENCES "public"."searches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "notes" ADD CONSTRAINT "notes_search_searches_id_fk" FOREIGN KEY ("search") REFERENCES "public"."searches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "parts" ADD CONSTRAINT "parts_search_searches_id_fk" FOREIGN KEY ("search") REFERENCES "public"."searches"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "searches" ADD CONSTRAINT "searches_problem_problems_hash_fk" FOREIGN KEY ("problem") REFERENCES "public"."problems"("hash") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "leaderboard" ON "candidates" USING btree ("problem","merit" DESC NULLS LAST,"created_at") WHERE merit is not null;--> statement-breakpoint
CREATE INDEX "twins" ON "candidates" USING btree ("fingerprint") WHERE merit is not null;--> statement-breakpoint
CREATE INDEX "evaluations_search_index" ON "evaluations" USING btree ("search");