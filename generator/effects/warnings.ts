// What a write's description admits, where its name is bland.
import { DANGEROUS } from '../naming/verbs.js';
import type { Wording } from '../naming/wording.js';
import { singular, wordsOf } from '../naming/words.js';
import { openingOf } from './deed.js';
import type { Cause, Kind } from './kinds.js';
import { DANGEROUS_VERBS, HARMLESS_OBJECTS } from './vocabulary.js';

const WARNINGS: [Kind, RegExp][] = [
  [
    'irreversible',
    /\b(?:can(?:not|'t|’t| not) be (?:undone|reversed|reverted|recovered)|irreversibl[ey]|not reversible|destructive (?:action|operation)|data (?:loss|will be lost)|must be (?:powered off|shut down)|overwrites? (?:all|any|the existing)|imports? the (?:full|whole|entire))/i,
  ],
  [
    'money',
    /\b(?:(?:will|may) be (?:charged|billed|debited)|incurs? (?:\w+ ){0,2}(?:charges?|costs?|fees?)|billable (?:service|action)|prorat(?:e|ion)s?\b|places? (?:an|the) order|charges (?:a|the) |(?:moves?|transfers?) (?:funds|money))/i,
  ],
  [
    'message',
    /\b(?:(?<!\b(?:you|you to|can) )sends? (?:\w+ ){0,4}(?:e-?mails?|sms|text messages?|invitations?)\b|(?:e-?mail|sms|invitation) (?:is|will be) sent)/i,
  ],
  [
    'access',
    /\b(?:(?<!upload.*)(?:pre-?)?signed (?:\w+ )?(?:url|link)(?!.*upload)|(?:short-lived|temporary|one-time) (?:\w+ ){0,2}(?:credentials?|certificate|token|password|login)|(?:returns?|containing|with) (?:\w+ ){0,3}private key|(?:is|are|be) (?:\w+ )?(?:logged|signed|locked) out|no longer (?:be able to )?(?:log|sign) ?in)/i,
  ],
  ['outage', /\b(?:(?:causes?|results? in|requires?|incurs?|experiences?) (?:\w+ ){0,3}downtime)/i],
  ['access', /\b(?:grants?|gives?) (?:\w+ ){0,4}(?:access|permissions?|privileges)\b/i],
  [
    'code',
    /\b(?:executes|(?:triggers?|starts?|causes?) an? (?:new )?(?:build|deploy\w*|restart|reboot))\b/i,
  ],
];

/** A verb that the operation itself is said to do: "…and revokes the keys", "It will run the…". */
const OWN_DEED =
  /(?:^|[.!] +|\b(?:and|also|then|[Ii]t|[Tt]his(?: \w+)?) )(?:will (?:also |immediately )?([a-z]+)|([A-Za-z]+s)) (?:an?|the|all|any|its|their) ((?:\w+ ?){1,3})/g;
const OUTCOME =
  /\bwill (?:also |then )?be (?:\w+ly )?(revoked|refunded|paid|restarted|rebooted|redeployed|deployed|executed|terminated|suspended|emailed|published)\b/;
const KIND_OF_OUTCOME: [RegExp, Kind][] = [
  [/^(?:refunded|paid)/, 'money'],
  [/^(?:restarted|rebooted|terminated)/, 'outage'],
  [/deployed|executed/, 'code'],
  [/^(?:emailed|published)/, 'message'],
];
/** In a sentence these mostly have an everyday sense: a setting "applies", a period "starts". */
const LOOSE =
  /^(?:send|overwrite|apply|start|trigger|build|reset|merge|block|share|capture|forward|assume|sign)$/;

const says = (kind: Kind, words: string): Cause => ({
  kind,
  evidence: `the document says "${words}"`,
});

function deedIn(text: string): Cause | undefined {
  for (const [, planned, stated = '', object = ''] of text.matchAll(OWN_DEED)) {
    const verb = planned ?? singular(stated.toLowerCase());
    const kind = DANGEROUS.has(verb) ? 'outage' : DANGEROUS_VERBS.get(verb);
    const isHarmless = (word: string): boolean => !!HARMLESS_OBJECTS.get(verb)?.has(singular(word));
    if (kind && !LOOSE.test(verb) && !wordsOf(object).some(isHarmless))
      return says(kind, planned ?? stated);
  }
  return undefined;
}

export function dangerInDescription(wording: Wording): Cause | undefined {
  const text = openingOf(wording);
  for (const [kind, pattern] of WARNINGS) {
    const warning = pattern.exec(text);
    if (warning) return says(kind, warning[0]);
  }
  const [outcome, done = ''] = OUTCOME.exec(text) ?? [];
  if (!outcome) return deedIn(text);
  return says(KIND_OF_OUTCOME.find(([words]) => words.test(done))?.[1] ?? 'irreversible', outcome);
}
