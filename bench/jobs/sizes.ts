// The same API as other kinds of document, and at other sizes.
import { readFileSync } from 'node:fs';
import yaml from 'js-yaml';
import type { Context } from '../context.js';
import { interleave, runScript } from '../measure.js';
import { printHead, printRow, withUnit } from '../report.js';
import { buildProject, CAPSMITH, freshFolder, GITHUB } from '../workspace.js';
import { generateOurs } from './generate.js';
import { firstList } from './start.js';

interface Document {
  paths: Record<string, unknown>;
  components: Record<string, Record<string, unknown>>;
}

/** Copies that share no path, tag, operationId or component. */
function multiplied(text: string, copies: number): Document {
  const whole: Document = { ...JSON.parse(text), paths: {}, components: {} };
  for (const word of [
    'ash',
    'birch',
    'cedar',
    'elm',
    'fir',
    'larch',
    'maple',
    'oak',
    'pine',
    'yew',
  ].slice(0, copies)) {
    const renamed = text.replace(
      /"#\/components\/\w+\/|"operationId": ?"|"tags": ?\[\s*"/g,
      `$&${word}-`,
    );
    const { paths, components }: Document = JSON.parse(renamed);
    for (const [path, item] of Object.entries(paths)) whole.paths[`/${word}${path}`] = item;
    for (const [kind, named] of Object.entries(components)) {
      whole.components[kind] = {
        ...whole.components[kind],
        ...Object.fromEntries(
          Object.entries(named).map(([name, value]) => [`${word}-${name}`, value]),
        ),
      };
    }
  }
  return whole;
}

function aFileForEachPath(document: Document): Record<string, string> {
  const items = Object.entries(document.paths).map(([path, item], index) => ({
    path,
    file: `paths/${index}.json`,
    text: JSON.stringify(item).replaceAll('"#/', '"../openapi.json#/'),
  }));
  const paths = Object.fromEntries(items.map(({ path, file }) => [path, { $ref: file }]));
  return {
    'openapi.json': JSON.stringify({ ...document, paths }),
    ...Object.fromEntries(items.map(({ file, text }) => [file, text])),
  };
}

export async function sizes({ env }: Context): Promise<void> {
  const text = readFileSync(GITHUB, 'utf8');
  const document: Document = JSON.parse(text);
  const forms: Record<string, () => Record<string, string>> = {
    'Ten paths of it': () => ({
      'openapi.json': JSON.stringify({
        ...document,
        paths: Object.fromEntries(Object.entries(document.paths).slice(0, 10)),
      }),
    }),
    'Whole, as JSON': () => ({ 'openapi.json': text }),
    'As YAML': () => ({ 'openapi.yaml': yaml.dump(document, { noRefs: true }) }),
    'As a file for each path': () => aFileForEachPath(document),
    'Ten times over': () => ({ 'openapi.json': JSON.stringify(multiplied(text, 10), null, 2) }),
  };
  printHead(
    "GitHub's API in other forms and sizes",
    'Document',
    'Generate',
    'Drift check',
    'Start to first tool list',
  );
  for (const [name, make] of Object.entries(forms)) {
    const files = make();
    const { folder, entry } = await buildProject(
      freshFolder('sizes', files),
      Object.keys(files)[0] ?? '',
    );
    const { generate, check } = await interleave(
      {
        generate: () => generateOurs(folder),
        check: () => runScript([CAPSMITH, 'generate', '--check'], { cwd: folder }),
      },
      1,
    );
    const { start } = await interleave({ start: () => firstList([entry, 'mcp'], env, 4) });
    printRow(name, withUnit(generate), withUnit(check), withUnit(start));
  }
}
