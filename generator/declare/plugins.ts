// Every plug-in, for an app that is declared in memory. One that it does not need stays idle.

import { approvals } from '../../plugins/approvals/index.js';
import { aws } from '../../plugins/aws/index.js';
import { clientConfig } from '../../plugins/client-config/index.js';
import { completion } from '../../plugins/completion/index.js';
import { doctor } from '../../plugins/doctor/index.js';
import { edits } from '../../plugins/edits/index.js';
import { failures } from '../../plugins/failures/index.js';
import { files } from '../../plugins/files/index.js';
import { filters } from '../../plugins/filters/index.js';
import { formats } from '../../plugins/formats/index.js';
import { idempotency } from '../../plugins/idempotency/index.js';
import { issuer } from '../../plugins/issuer/index.js';
import { oauth } from '../../plugins/oauth/index.js';
import { pages } from '../../plugins/pages/index.js';
import { paging } from '../../plugins/paging/index.js';
import { policy } from '../../plugins/policy/index.js';
import { redis } from '../../plugins/redis/index.js';
import { scripts } from '../../plugins/scripts/index.js';
import { search } from '../../plugins/search/index.js';
import { sessions } from '../../plugins/sessions/index.js';
import { signIn } from '../../plugins/sign-in/index.js';
import { skill } from '../../plugins/skill/index.js';
import { sse } from '../../plugins/sse/index.js';
import { streamable } from '../../plugins/streamable/index.js';
import { tables } from '../../plugins/tables/index.js';
import { withholding } from '../../plugins/withholding/index.js';
import type { Plugin } from '../../runtime/core/plugin.js';

export const PLUGINS: Plugin[] = [
  policy,
  filters,
  edits,
  idempotency,
  withholding,
  paging,
  search,
  scripts,
  files,
  pages,
  issuer,
  signIn,
  approvals,
  failures,
  formats,
  oauth,
  sessions,
  aws,
  redis,
  sse,
  streamable,
  tables,
  clientConfig,
  doctor,
  completion,
  skill,
];
