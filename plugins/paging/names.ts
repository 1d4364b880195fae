// The usual names of paging's arguments and fields. They only suggest: each walk checks the result.

/** The form that the patterns match: `page[número]` becomes `pagenumero`. */
export const simplifyName = (name: string): string =>
  name
    .normalize('NFD')
    .toLowerCase()
    .replace(/[^a-z]/g, '');

const whole = (pattern: string): RegExp => new RegExp(`^(?:${pattern})$`);

const PAGE = '(?:page|pagina|pag|pg|seiten?|strona|stranitsa|sayfa|sida|sivu|oldal|halaman|yema)';
const NUMBER = '(?:number|numero|nummer|num|nbr|nr|no|index|idx|indice)(?:d[aei])?';
const CURRENT = '(?:current|cur|actual|atual|corrente|courante|aktuelle|huidige)';
const NEXT = '(?:next|siguiente|proxim[ao]|suivante?|nae?chste|volgende|successiv[ao])';
const TOKEN = '(?:cursor|curseur|token|marker|pointer|bookmark|iterator|continuation|continue)';
const ADDRESS = '(?:ur[il]|link|href)';

export const PAGE_NUMBER = whole(
  `(?:${NUMBER}|${CURRENT}|paginat(?:e|ion)|paging|start|results?)?${PAGE}(?:${NUMBER}|${CURRENT})?|p`,
);
export const OFFSET = whole(
  `(?:page|row|item|record|result|start|pagination)?(?:offset|skip)(?:count)?|(?:start(?:ing)?|first)(?:at|index|row|record|result|item|pos|position)|limitstart|desplazamiento|deslocamento|decalage`,
);
export const PAGE_SIZE = whole(
  `(?:max|page)?(?:limite?|size|count|top|take|rows|length)|max(?:results|items|records)?|\\w*(?:per|por|par|pro)${PAGE}|(?:tamanh?o|taille)(?:d[ae])?${PAGE}|pagelen`,
);
export const CURSOR = whole(
  `\\w*(?:cursor|continuation(?:token)?)|(?!token$)(?:${NEXT}|start|after|resume|skip|scroll)?(?:${PAGE}|paging|pagination)?${TOKEN}|(?:next|nextpage|page|pagination|scroll)(?:key|id|state|info)|(?:exclusive)?startkey|(?:search)?after|${NEXT}(?:page)?`,
);
/** A reply's field that leads on, whether it holds a cursor, a number or an address. */
export const NEXT_PAGE = whole(
  `(?:odata|links?)?(?:${PAGE}${NEXT}|${NEXT}(?:${PAGE}|records|results?|batch|start)?)(?:${TOKEN}|${ADDRESS}|offset|key|id)?|(?:end|after)cursor|continuation(?:token)?|continue|lastevaluatedkey`,
);
export const LINK = new RegExp(`${ADDRESS}s?$`);
export const MORE = whole(
  '(?:has(?:more|next)|more)(?:items|results|records|pages?)?|(?:is)?truncated',
);
/** An argument that takes an item's id. Only some of these go in the list's own order. */
export const BOUNDING_ID = whole('(?:since|after|before|min|max|from|last)id|start(?:ing)?after');
/** A field in which an envelope says how the call went. */
export const STATUS = whole('(?:err|error|status|result|ret)?code|errno|ret');
export const LAST = whole('islast(?:page)?|last|lastpage');
export const TOTAL = whole(
  'total(?:de)?(?:count|items|results|entries|elements|elementos|registros|records?|recordcount|rows|size|hits)?|itemstotal|odatacount|numfound',
);
export const PAGE_COUNT = whole(`total(?:de)?(?:pages|paginas)|(?:num|numberof)pages|pagestotal`);
/** An object that holds facts about the page. */
export const WRAPPER = whole(
  `(?:response)?meta(?:data)?|pages?|pagin(?:g|ation)(?:meta(?:data)?|info)?|paginac(?:ao|ion)|(?:page|result)?info|links|cursors?|${NEXT}`,
);
export const NEXT_HEADER =
  /continuation|cursor(?:-next)?$|page-?token$|next-?(?:page|token|marker|offset|link|ur[il]|$)|^link$/;
export const TOTAL_HEADER = /total-?(?:count|items|results|records)$|^x-(?:wp-)?total$/;
