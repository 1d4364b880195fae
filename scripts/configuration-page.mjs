// Prints the table of variables into docs/configuration.md, after each `<!-- variables: GROUP -->`.
// `npm run docs` runs it, and `--check` only compares.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { listVariables } from '../dist/runtime/core/config/config.js';

const modules = await Promise.all(
  readdirSync(new URL('../plugins/', import.meta.url))
    .sort()
    .map((name) => import(`../dist/plugins/${name}/index.js`)),
);
const plugins = modules.flatMap(Object.values).filter((each) => each?.setUp);
const variables = Object.entries(listVariables(plugins));

const PAGE = new URL('../docs/configuration.md', import.meta.url);
const TABLE = /^<!-- variables: (\w+) -->\n(?:\n(?:\|.*\n)+)?/gm;

const printRow = ([name, { default: fallback, about }]) =>
  `| \`${name}\` | ${fallback ? `\`${fallback}\`` : ''} | ${about.replaceAll('|', '\\|')} |\n`;

const unplaced = new Set(variables.map(([, { group }]) => group));
const page = readFileSync(PAGE, 'utf8').replaceAll('\r\n', '\n');
const wanted = page.replace(TABLE, (_, group) => {
  unplaced.delete(group);
  const rows = variables.filter(([, variable]) => variable.group === group);
  const head = '| Variable | Default | Meaning |\n| --- | --- | --- |\n';
  return `<!-- variables: ${group} -->\n\n${head}${rows.map(printRow).join('')}`;
});

function fail(message) {
  console.error(`docs/configuration.md ${message}`);
  process.exitCode = 1;
}

if (unplaced.size > 0) fail(`needs a line "<!-- variables: ${[...unplaced][0]} -->".`);
else if (!process.argv.includes('--check')) writeFileSync(PAGE, wanted);
else if (wanted !== page) fail('differs from the table of variables. Run "npm run docs".');
