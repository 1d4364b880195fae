// Filters the rows, which are all in the page already.
const form = document.querySelector('form');
const fold = (text) =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
const texts = new Map();

/** The sample calls are left out, since their words are the same in every row. */
function textOf(row) {
  if (!texts.has(row)) {
    const parts = [...row.querySelectorAll('summary, .description, .origin code, .reason, td')].map(
      (part) => part.textContent,
    );
    texts.set(row, fold([row.dataset.words, ...parts].join(' ')));
  }
  return texts.get(row);
}

function filter() {
  const { text, domain, access, risk } = Object.fromEntries(new FormData(form));
  const words = fold(text).match(/\S+/g) ?? [];
  const fits = (row) =>
    (!access || row.dataset.access.split(' ').includes(access)) &&
    (!risk || row.dataset.risk === risk) &&
    words.every((word) => textOf(row).includes(word));
  let [shown, total] = [0, 0];
  for (const section of document.querySelectorAll('section')) {
    const before = shown;
    for (const row of section.querySelectorAll('details')) {
      row.hidden = !((!domain || section.dataset.domain === domain) && fits(row));
      shown += Number(!row.hidden);
      total += 1;
    }
    section.hidden = shown === before;
  }
  form.querySelector('output').value = `${shown} of ${total}`;
  document.getElementById('nothing').hidden = shown > 0;
}

/** A link such as `#billing.invoice.list` opens its row. */
function openLinkedRow() {
  document.getElementById(location.hash.slice(1))?.setAttribute('open', '');
}

form.addEventListener('input', filter);
form.addEventListener('submit', (event) => event.preventDefault());
window.addEventListener('hashchange', openLinkedRow);
openLinkedRow();
