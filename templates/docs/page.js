// Filters the rows, which are all in the page already. The generator has worked out every verdict.
const BEST_MATCHES = 10;

const { rulings, byGroup, entries } = JSON.parse(document.getElementById('data').textContent);
const form = document.querySelector('form');
const best = document.getElementById('best');
const rows = [...document.querySelectorAll('main details')];
const sections = [...document.querySelectorAll('section')];

const fold = (text) =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
const texts = new Map();

/** The sample calls are left out, since their words are the same in every row. */
function readText(row) {
  if (!texts.has(row)) {
    const parts = [...row.querySelectorAll('summary, .description, .origin code, td')];
    texts.set(row, fold([row.dataset.words, ...parts.map((part) => part.textContent)].join(' ')));
  }
  return texts.get(row);
}

/** A position in the list of groups, which starts with any caller. */
let shownGroup = 0;

function showGroup(group) {
  const positions = byGroup[group];
  for (const [at, row] of rows.entries()) {
    if (positions[at] === byGroup[shownGroup][at]) continue;
    const { verdict, reason } = rulings[positions[at]];
    const badge = row.querySelector('.verdict');
    badge.className = `verdict ${verdict}`;
    badge.textContent = verdict;
    row.querySelector('.ruling').textContent = reason;
    texts.delete(row);
  }
  for (const count of form.querySelectorAll('[data-count]'))
    count.textContent = positions.filter(
      (at) => rulings[at].verdict === count.dataset.count,
    ).length;
  for (const [at, note] of document.querySelectorAll('.group').entries())
    note.hidden = at + 1 !== group;
  shownGroup = group;
}

/** Ranks among the rows that the filters leave, so that the others do not crowd them out. */
function createSearch(Ranker) {
  let last;
  return (text, candidates) => {
    const ids = candidates.map(({ id }) => id);
    if (last?.key !== ids.join()) {
      const kept = new Set(ids);
      last = { key: ids.join(), ranker: new Ranker(entries.filter(({ id }) => kept.has(id))) };
    }
    const { found, isMiss } = last.ranker.rank(text, BEST_MATCHES);
    return isMiss ? [] : found.map(({ id }) => document.getElementById(id));
  };
}

/** Where each of the best matches belongs. They are moved, so that Tab follows what is seen. */
const places = new Map();

function showBest(matches) {
  for (const [row, place] of places) place.replaceWith(row);
  places.clear();
  for (const row of matches) {
    places.set(row, document.createComment(''));
    row.replaceWith(places.get(row));
    best.append(row);
  }
}

function filter(search) {
  const { text, verdict, domain, access, risk } = Object.fromEntries(new FormData(form));
  showGroup(form.elements.group.selectedIndex);
  const candidates = rows.filter(
    ({ dataset }, at) =>
      (!verdict || rulings[byGroup[shownGroup][at]].verdict === verdict) &&
      (!domain || dataset.domain === domain) &&
      (!access || dataset.access.split(' ').includes(access)) &&
      (!risk || dataset.risk === risk),
  );
  const words = fold(text).match(/\S+/g) ?? [];
  const literal = candidates.filter((row) => words.every((word) => readText(row).includes(word)));
  // An id, a path or a flag that is found as it is written needs no guesses beside it.
  const isExact = words.length === 1 && /[._/-]/.test(text) && literal.length > 0;
  const ranked = search && words.length > 0 && !isExact ? search(text, candidates) : [];
  showBest(ranked);
  const shown = new Set([...ranked, ...literal]);
  for (const row of rows) row.hidden = !shown.has(row);
  for (const section of sections) section.hidden = !section.querySelector('details:not([hidden])');
  form.querySelector('output').value = `${shown.size} of ${rows.length}`;
  document.getElementById('nothing').hidden = shown.size > 0;
}

/** A page served without HTTPS has no clipboard, so the call is selected as well. */
async function copyCall(button) {
  const call = button.previousElementSibling;
  getSelection().selectAllChildren(call);
  const status = document.getElementById('status');
  try {
    await navigator.clipboard.writeText(call.textContent);
    button.textContent = 'Copied';
  } catch {
    button.textContent = 'Selected: now copy it';
  }
  status.textContent = button.textContent;
  const reset = () => {
    button.textContent = 'Copy';
    status.textContent = '';
  };
  button.addEventListener('blur', reset, { once: true });
}

/** A link such as `#billing.invoice.list` opens its row. */
function openLinkedRow() {
  document.getElementById(location.hash.slice(1))?.setAttribute('open', '');
}

function measureBar() {
  const height = getComputedStyle(form).position === 'sticky' ? form.offsetHeight : 0;
  document.documentElement.style.setProperty('--bar', `${height}px`);
}

/** `Ranker` is the search plug-in's, if the toolkit has it. */
export function start(Ranker) {
  const search = Ranker && createSearch(Ranker);
  form.addEventListener('input', () => {
    filter(search);
    // The first results would otherwise lie above the window, or under the bar.
    const gap = document.querySelector('main').getBoundingClientRect().top - form.offsetHeight;
    if (gap < 0) scrollBy(0, gap);
  });
  form.addEventListener('submit', (event) => event.preventDefault());
  document.addEventListener('click', ({ target }) => target.matches('button') && copyCall(target));
  window.addEventListener('hashchange', openLinkedRow);
  new ResizeObserver(measureBar).observe(form);
  openLinkedRow();
}
