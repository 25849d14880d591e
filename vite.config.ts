import { svelte } from '@sveltejs/vite-plugin-svelte';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

export default defineConfig({
  root: fileURLToPath(new URL('web', import.meta.url)),
  plugins: [svelte({ configFile: false })],
  build: { outDir: '../dist/web', emptyOutDir: true, reportCompressedSize: false },
  // The service compares Origin with Host, so the proxy leaves both as the browser sent them.
  server: { proxy: { '/api': { target: `http://127.0.0.1:${process.env.PORT ?? 4300}`, changeOrigin: false } } },
});
