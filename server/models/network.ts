import { readFileSync } from 'node:fs';
import { unescape } from 'node:querystring';
import { rootCertificates } from 'node:tls';
import { type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { messageOf } from '../../worker/text.ts';
import { Refusal } from '../errors.ts';
import { type Environment, variable } from './address.ts';
import { Redactor } from './redact.ts';

/** What all endpoints of a catalog share. */
export interface Network {
  dispatcher: Dispatcher;
  /** Opens a new connection for each request. */
  singleUse: Dispatcher;
  redactor: Redactor;
}

/** A proxy's loopback is not ours. */
const LOOPBACK = 'localhost,127.0.0.1,[::1]';

const eitherCase = (env: Environment, name: string): string | undefined =>
  variable(env, name.toLowerCase()) ?? variable(env, name);

function proxyOf(env: Environment, name: string): URL | undefined {
  const given = eitherCase(env, name);
  if (given === undefined) return undefined;
  const text = given.includes('://') ? given : `http://${given}`;
  // Other programs ignore a path, which undici would refuse.
  if (/^(https?|socks5?):/i.test(text) && URL.canParse(text)) return new URL('/', text);
  throw new Refusal(`${name} is not the address of a proxy. Write it like http://proxy.example.com:3128.`);
}

/** Node reads the variable only as it starts, which is before `.env` is read. */
function authoritiesOf(env: Environment): string[] | undefined {
  const file = env.NODE_EXTRA_CA_CERTS;
  if (!file || file === process.env.NODE_EXTRA_CA_CERTS) return undefined;
  try {
    return [...rootCertificates, readFileSync(file, 'utf8')];
  } catch (error) {
    throw new Refusal(`Cannot read the certificates that NODE_EXTRA_CA_CERTS names: ${messageOf(error)}`);
  }
}

export function openNetwork(env: Environment): Network {
  const [http, https] = [proxyOf(env, 'HTTP_PROXY'), proxyOf(env, 'HTTPS_PROXY')];
  const noProxy = eitherCase(env, 'NO_PROXY') ?? '';
  const tls = { ca: authoritiesOf(env) };
  const options = {
    // An option that is left out would be read from the process's environment.
    httpProxy: http?.href ?? '',
    httpsProxy: https?.href ?? '',
    noProxy: noProxy === '*' ? noProxy : `${noProxy},${LOOPBACK}`,
    connect: tls,
    requestTls: tls,
    proxyTls: tls,
    // By default a server may be silent for only 300 s, and models think for longer. Each call has its own watchdog.
    headersTimeout: 0,
    bodyTimeout: 0,
  };
  return {
    dispatcher: new EnvHttpProxyAgent(options),
    singleUse: new EnvHttpProxyAgent({ ...options, pipelining: 0 }),
    redactor: new Redactor([http, https].map((proxy) => unescape(proxy?.password ?? ''))),
  };
}
