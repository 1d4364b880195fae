// Everyday words, and the words that APIs use for the same thing.
import { termsOf } from './words.js';

export type Intent = 'read' | 'create' | 'update' | 'delete';

/** Verbs that any API shares. They say which of a thing's capabilities is meant, and nothing about which thing. */
const VERBS: Record<Intent, string> = {
  read: 'get list show see view display fetch give tell find look retrieve 取得 表示 確認 一覧',
  create:
    'create add make append insert put attach save post submit register upload upsert 作成 追加 登録 発行',
  update:
    'update change edit modify set rename replace adjust fix make turn switch increase decrease mark patch upsert 更新 変更 編集',
  delete: 'delete remove clear erase drop destroy discard wipe purge rid revoke 削除',
};

const INTENTS = new Map<string, Intent[]>();
for (const [intent, verbs] of Object.entries(VERBS)) {
  for (const term of termsOf(verbs))
    INTENTS.set(term, [...(INTENTS.get(term) ?? []), intent as Intent]);
}

export const intentsOf = (term: string): Intent[] => INTENTS.get(term) ?? [];

/** Each line: what people say, then what documents say. */
const EQUIVALENTS: [everyday: string, documented: string][] = [
  ['find lookup 検索', 'search'],
  ['stop halt cancel abort kill terminate', 'stop cancel'],
  ['run launch trigger begin', 'run start execute trigger'],
  ['restart reboot', 'restart reboot'],
  ['activate', 'enable'],
  ['deactivate', 'disable'],
  ['duplicate clone', 'copy'],
  ['reply', 'comment message'],
  ['many', 'count total'],
  ['i my mine myself', 'me my current authenticated'],
  ['now today', 'current'],
  ['newest latest recent last', 'latest recent'],
  ['best favorite favourite highest', 'top favorite'],
  ['like', 'similar related'],
  ['after', 'next'],
  ['before', 'previous'],
  ['information info', 'detail'],
  ['picture photo image avatar thumbnail', 'image photo avatar thumbnail'],
  ['people person someone account', 'person people user'],
  ['folder directory', 'folder directory'],
  ['repo repository', 'repo repository'],
  ['org organization organisation', 'org organization'],
  ['settings config configuration preferences', 'settings config configuration'],
  ['mail email', 'mail email'],
];

const RELATED = new Map<string, string[]>();
for (const [everyday, documented] of EQUIVALENTS) {
  for (const term of termsOf(everyday))
    RELATED.set(
      term,
      termsOf(documented).filter((related) => related !== term),
    );
}

export const relatedTerms = (term: string): string[] => RELATED.get(term) ?? [];
