import { createHash } from 'node:crypto';
import { defineConfig, type Plugin } from 'vite';

/** Puts the script and styles into the page, under a policy that lets it run nothing else and reach only its server. */
function singleFile(): Plugin {
  return {
    name: 'single-file',
    enforce: 'post',
    transformIndexHtml: {
      order: 'post',
      handler(html, { bundle }) {
        const files = Object.values(bundle ?? {});
        const script = files.map((file) => (file.type === 'chunk' ? file.code : '')).join('');
        const styles = files.map((file) => (file.type === 'asset' ? file.source.toString() : '')).join('');
        const hash = createHash('sha256').update(script).digest('base64');
        const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'`;
        const inlined = `<meta http-equiv="Content-Security-Policy" content="${policy}" />
          <style>${styles}</style><script type="module">${script}</script>`;
        return html
          .replace(/<link rel="stylesheet".*?>/, '')
          .replace(/<script type="module".*?<\/script>/, () => inlined);
      },
    },
  };
}

export default defineConfig({
  plugins: [singleFile()],
  logLevel: 'warn',
  build: { emptyOutDir: true, modulePreload: false, reportCompressedSize: false, target: 'es2022' },
});
