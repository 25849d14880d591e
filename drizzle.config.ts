import { defineConfig } from 'drizzle-kit';

export default defineConfig({
  dialect: 'postgresql',
  schema: 'server/store/schema.ts',
  out: 'drizzle',
  casing: 'snake_case',
});
