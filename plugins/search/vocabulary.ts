// Everyday words, and the words that APIs use for the same thing.
import { toTerms } from './words.js';

export type Intent = 'read' | 'create' | 'update' | 'delete';

/** Each term on the left of a line, with all that the lines put on its right. */
function makeTable<T>(lines: [string, T[]][]): Map<string, T[]> {
  const table = new Map<string, T[]>();
  for (const [words, values] of lines) {
    for (const term of toTerms(words))
      table.set(term, [...new Set([...(table.get(term) ?? []), ...values])]);
  }
  return table;
}

/** Verbs that any API shares. They choose among a thing's capabilities, and name no thing. */
const INTENTS = makeTable<Intent>([
  [
    'get list show see view display fetch give tell find look retrieve 取得 表示 確認 一覧',
    ['read'],
  ],
  [
    `create add make append insert put attach save post submit register upload upsert
     作成 追加 登録 発行`,
    ['create'],
  ],
  [
    `update change edit modify set rename replace adjust fix make put turn switch increase decrease
     mark patch upsert 更新 変更 編集`,
    ['update'],
  ],
  ['delete remove clear erase drop destroy discard wipe purge rid revoke 削除', ['delete']],
]);

export const isSharedVerb = (term: string): boolean => INTENTS.has(term);

/** Verbs that some APIs have as their own, and that others leave to one of the shared verbs. */
const IMPLIED = makeTable<Intent>([
  ['download', ['read']],
  [
    `send write open start begin trigger launch run invite schedule book order record log report
     file raise request comment reply subscribe generate issue place share grant pay refund bill
     deploy approve reject follow`,
    ['create'],
  ],
  [
    `close reopen archive unarchive approve reject void publish unpublish assign unassign move
     resolve complete finish pause resume suspend enable disable activate deactivate lock unlock
     hide mute scale resize raise lower extend postpone reschedule correct reset cancel promote`,
    ['update'],
  ],
  ['cancel unsubscribe unfollow uninstall unassign dismiss forget leave kick trash', ['delete']],
]);

/** What a word asks for. Some ask for it only when they open a command. */
export const listIntents = (term: string, opens = false): Intent[] => [
  ...(INTENTS.get(term) ?? []),
  ...((opens && IMPLIED.get(term)) || []),
];

const splitItems = (text: string): string[] =>
  text
    .trim()
    .split(/\s*[,\n]\s*/)
    .filter(Boolean);

/** The words of each group stand in for one another. */
const SYNONYMS = splitItems(`
  stop cancel abort terminate, restart reboot, copy duplicate clone, retry rerun, pause suspend
  resume unpause, rollback revert, validate verify, run execute trigger, subscribe subscription
  picture photo image avatar thumbnail, people person user, folder directory, repo repository
  org organization organisation, settings config configuration preferences, mail email
  app application, customer client, supplier vendor, employee staff, doc document, info information
  favorite favourite, color colour, catalog catalogue, license licence, spec specification
  db database, env environment, auth authentication, admin administrator, stats statistics
  channel conversation, similar related, plugin extension addon, quote estimate, login signin
  logout signout, reply response, pay payment, deploy deployment, invite invitation
`);

/** What people say, then what documents say. */
const EQUIVALENTS = splitItems(`
  find lookup 検索: search, halt kill quit: stop cancel, launch begin start: run start trigger create
  bounce reload: restart, freeze: pause suspend, continue: resume, again redo: retry rerun
  undo: revert rollback restore, recover undelete: restore unarchive, activate: enable
  deactivate block: disable, check reach: validate test, reply answer: comment message
  tell notify: message send, say said: comment message review
  send: post, many: count total, now today: current
  newest recent last lately: latest recent, best favorite favourite highest: top favorite
  hot famous: popular trending, like alike: similar related, suggest: recommend
  after: next, before: previous, information info: detail, someone somebody everyone account: user
  member teammate colleague coworker: user member, company business firm: organization
  customer client supplier vendor: contact, product goods: item, bill: invoice, cost: price
  ticket bug problem: issue, pr: pull, todo: task, meeting appointment: event, note remark: comment
  machine server host computer: node instance server device, cover logo icon poster: image thumbnail
  bookmark star: star favorite, alive healthy: health ping status, broken: error fail health
  happened: event history activity, audit: log event, printed output: log, alert: notification
  unread inbox: notification, nudge: reminder, online away: presence status, mute silence: snooze
  space storage: usage disk, access rights: permission collaborator, allowed: permission
  kick eject: remove, song: track, clip: video, opinion feedback: review comment, score: rating
  tag: label, label: tag, category: type, workflow pipeline: job run, version: release
  trigger: dispatch, copy: fork, hand move: transfer
  download: export content, money: balance amount, owe: balance due
`);

const GROUPS = SYNONYMS.map((group): [string, string[]] => [group, toTerms(group)]);
const SAME = makeTable(GROUPS);
const RELATED = makeTable([
  ...GROUPS,
  ...EQUIVALENTS.map((line): [string, string[]] => {
    const [everyday = '', documented = ''] = line.split(':');
    return [everyday, toTerms(documented)];
  }),
  ['my', toTerms('me current authenticated')],
]);

export const listRelated = (term: string): string[] =>
  RELATED.get(term)?.filter((other) => other !== term) ?? [];

/** The words that may name the same kind of thing in one API. */
export const listSynonyms = (term: string): string[] => SAME.get(term) ?? [term];

/** Phrases that mean something else than their words do. `$&` keeps the words as well. */
export const PHRASES: [RegExp, string][] = [
  [/(?<=\w)’/g, "'"],
  // Here "I" only says who is speaking, and nothing about whose things are meant.
  [
    /\b(?:I(?:'d| would)? (?:just |really )?(?:want|need|like|wish|have to)(?: you)?(?: to)?|(?:how )?(?:can|could|may|should) (?:I|you|we)|how do I|help me|let me|let's|please|I(?:'m| am) (?:trying|going) to)\b/gi,
    'to',
  ],
  [/\b(?:get rid of|throw (?:away|out)|take (?:down|off|out))\b/gi, 'remove'],
  [/\b(?:throw|take|kick)((?: \S+){1,3}) (?:out of|off)\b/gi, 'remove$1 from'],
  [/\b(?:turn|switch) off\b/gi, 'disable'],
  [/\b(?:turn|switch) on\b/gi, 'enable'],
  [/\bshut (?:down|off)\b/gi, 'stop'],
  [/\b(?:kick off|fire off)\b/gi, 'trigger'],
  [/\b(?:set up|spin up|an? new)\b/gi, 'create'],
  [/\b(?:clean|tidy) up\b/gi, 'prune delete'],
  [/\b(?:bring|get|put) back\b/gi, 'recover'],
  [/\broll back\b/gi, 'rollback'],
  [/\bhook((?: \S+){0,3}) up\b/gi, 'connect$1'],
  [/\blook (?:up|for)\b/gi, 'find'],
  [/\bon hold\b/gi, 'pause'],
  [/\b(?:sign|log)(?: me)? (?:out|off)\b/gi, 'logout session $&'],
  [/\b(?:sign|log)(?:g?ed)?(?: me)? in\b/gi, 'login $&'],
  [/\bwho am I\b/gi, 'get my user'],
  [/\bwho(?: is|'s| are) in\b/gi, 'list members'],
  [/\bwho(?:m|se)?\b/gi, 'which user'],
  [/\b(?:I|mine|myself)(?:'\w+)?\b/gi, 'my'],
  // These pick among a reply's items, or address the agent.
  [
    /(?<=\w) me\b|\b(?:first|second|third|one|two|three|called|named|all|right|(?:some|any|every)thing|more|still|really|know)\b/gi,
    '',
  ],
];
