// What is bundled of openapi-typescript, with the compiler whose nodes it makes.
export { addJSDocComment, transformSchemaObject } from 'openapi-typescript';
export { default as ts } from 'typescript';
