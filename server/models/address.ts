/** Works out where requests go and which credentials go with them. */
import { validateHeaderName, validateHeaderValue } from 'node:http';
import { unescape } from 'node:querystring';
import { Refusal } from '../errors.ts';
import { providerAt, providers } from './providers.ts';
import type { Access, Location } from './settings.ts';

export type Environment = Record<string, string | undefined>;

export interface Address {
  /** Without credentials or query, so it is safe to show. */
  url: string;
  query: Record<string, string>;
  /** Credentials included. */
  headers: Record<string, string>;
  /** Where the key came from, for messages. */
  keySource: string | undefined;
  secrets: string[];
}

const SECRET_NAME = /key|auth|token|secret|password|cookie|^sig|^code$/i;

/** An empty variable counts as unset. */
export function variable(env: Environment, name: string): string | undefined {
  return (Object.hasOwn(env, name) && env[name]?.trim()) || undefined;
}

function required(env: Environment, name: string, where: string): string {
  const value = variable(env, name);
  if (value === undefined) throw new Refusal(`${where}: ${name} is not set. Set it in the environment or in .env.`);
  return value;
}

/** Fills in each `${NAME}`. */
export function expand(text: string, env: Environment, where: string): string {
  return text.replace(/\$\{(\w+)\}/g, (_, name: string) => required(env, name, where));
}

function parseUrl(text: string, where: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new Refusal(`${where}: not an http:// or https:// address. Write it like http://127.0.0.1:8080/v1.`);
}

/** People often paste the address of one route where its base is wanted. */
function parseBaseUrl(text: string, where: string): URL {
  const url = parseUrl(text, where);
  url.pathname = url.pathname.replace(/(\/chat\/completions|\/responses|\/embeddings)?\/*$/, '');
  return url;
}

const shown = (url: URL): string => (url.origin + url.pathname).replace(/\/$/, '');

/** The address of a model. A key is implied only at the one address that it belongs to. */
export function locateModel(entry: Location, env: Environment, where: string): Address {
  const home = (): URL => parseBaseUrl(variable(env, 'OPENAI_BASE_URL') ?? providers.openai.baseUrl, 'OPENAI_BASE_URL');
  const given = entry.baseUrl ?? (entry.provider && providers[entry.provider].baseUrl);
  const url = given ? parseBaseUrl(expand(given, env, where), `${where}: baseUrl`) : home();
  if (entry.apiKey ?? entry.apiKeyEnv) return addressOf(url, entry, env, where);

  const isHome = shown(url) === shown(home());
  if (isHome && variable(env, 'OPENAI_API_KEY')) {
    const [organization, project] = [variable(env, 'OPENAI_ORG_ID'), variable(env, 'OPENAI_PROJECT_ID')];
    const headers = {
      ...(organization && { 'openai-organization': organization }),
      ...(project && { 'openai-project': project }),
      ...entry.headers,
    };
    return addressOf(url, { apiKeyEnv: 'OPENAI_API_KEY', headers }, env, where);
  }
  const apiKeyEnv = providerAt(shown(url))?.keyVariable;
  if (apiKeyEnv === 'OPENAI_API_KEY' && !isHome) {
    throw new Refusal(
      `${where}: OPENAI_API_KEY belongs to OPENAI_BASE_URL, which is another address. ` +
        `Name the key for ${shown(url)} with apiKeyEnv.`,
    );
  }
  return addressOf(url, { apiKeyEnv, headers: entry.headers }, env, where);
}

/** Where a model that was added in the app is. Nothing of the environment goes there. */
export function locateSaved({ provider = 'openai', baseUrl = providers[provider].baseUrl }: Location): Address {
  return addressOf(parseBaseUrl(baseUrl, 'baseUrl'), {}, {}, 'baseUrl');
}

/** The same address with a key from the app, in the header that held the old one. */
export function withKey(address: Address, key: string): Address {
  const header = ['api-key', 'x-api-key'].find((name) => name in address.headers);
  const headers = { ...address.headers, ...(header ? { [header]: key } : { authorization: `Bearer ${key}` }) };
  return { ...address, headers, keySource: 'the saved key', secrets: [...address.secrets, key] };
}

export function locateService(entry: Access & { url: string }, env: Environment, where: string): Address {
  return addressOf(parseUrl(expand(entry.url, env, where), `${where}: url`), entry, env, where);
}

function addressOf(url: URL, access: Access, env: Environment, where: string): Address {
  if (access.apiKey && access.apiKeyEnv) throw new Refusal(`${where}: give apiKey or apiKeyEnv, not both.`);
  const key = access.apiKeyEnv ? required(env, access.apiKeyEnv, where) : expand(access.apiKey ?? '', env, where);
  const keySource = access.apiKeyEnv ?? (access.apiKey && (/^\$\{(\w+)\}$/.exec(access.apiKey)?.[1] ?? 'apiKey'));
  if (/[^ -~]/.test(key)) {
    throw new Refusal(`${where}: ${keySource} holds a line break or a character outside ASCII. Copy the key again.`);
  }

  const headers: Record<string, string> = {};
  const password = unescape(url.password);
  if (url.username || password) {
    if (key) throw new Refusal(`${where}: the address holds a login and ${keySource} holds a key. Give only one.`);
    headers.authorization = `Basic ${Buffer.from(`${unescape(url.username)}:${password}`).toString('base64')}`;
  }
  if (key) headers.authorization = `Bearer ${key}`;
  for (const [name, template] of Object.entries(access.headers ?? {})) {
    headers[name.toLowerCase()] = checkHeader(name, expand(template, env, where), where);
  }

  const query = Object.fromEntries(url.searchParams);
  const secrets = [...Object.entries(headers), ...Object.entries(query)]
    .filter(([name]) => SECRET_NAME.test(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic) /i, ''))
    .concat(password || unescape(url.username))
    .filter(Boolean);
  return { url: shown(url), query, headers, keySource, secrets };
}

function checkHeader(name: string, value: string, where: string): string {
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    return value;
  } catch {
    throw new Refusal(`${where}: a header holds a character that HTTP does not allow. Write each as "name: value".`);
  }
}
