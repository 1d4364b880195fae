// What plug-ins may use of the HTTP client, and add to it.
import type { Context } from '../core/context.js';
import { Hook } from '../core/keys.js';
import type { ApiClient } from './client.js';

export const API_CLIENT = new Hook<() => ApiClient>('API client');

export const getApiClient = (context: Context): ApiClient =>
  context.provided(API_CLIENT)[0]?.() as ApiClient;
