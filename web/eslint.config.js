import js from '@eslint/js';
import typescript from 'typescript-eslint';

export default typescript.config(js.configs.recommended, {
  files: ['**/*.ts', '**/*.tsx'],
  // The rules that need types take several times as long, and tsc checks those.
  extends: [typescript.configs.strict, typescript.configs.stylistic],
  rules: {
    eqeqeq: 'error',
    // A report's names and source are always text.
    'no-restricted-syntax': [
      'error',
      {
        selector:
          ':matches(Identifier, JSXIdentifier)[name=/^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML)$/]',
        message: 'Never make markup from a string.',
      },
    ],
  },
});
