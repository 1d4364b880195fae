// Raw requests to the site. `request` fills in {TOKEN} and keeps each of them below BASE_URL.
import type { DomainFactory } from 'capsmith/runtime';
import type { NoterpHandlers } from '../../generated/noterp/handlers.js';

const createNoterp: DomainFactory<NoterpHandlers> = () => ({
  handlers: {
    noterpRequestRead: ({ path, query }, { request }) => request({ method: 'GET', path, query }),
    noterpRequestExecute: ({ method, path, query, body }, { request }) =>
      request({ method, path, query, body }),
  },
});

export default createNoterp;
