import { extname } from 'node:path';
import { ARTIFACT_FILE, type Json, type Program } from '../../worker/job.ts';
import { hashOf, hashOfFiles } from '../hash.ts';

export type { Program };

export type Language = 'typescript' | 'javascript' | 'python' | 'cpp' | 'rust' | 'go' | 'text';

const EXTENSIONS: Record<Exclude<Language, 'text'>, string[]> = {
  typescript: ['.ts', '.mts', '.cts'],
  javascript: ['.js', '.mjs', '.cjs'],
  python: ['.py'],
  cpp: ['.c', '.cc', '.cpp', '.cxx', '.cu', '.h', '.hpp'],
  rust: ['.rs'],
  go: ['.go'],
};

export function languageOf(path: string): Language {
  const extension = extname(path).toLowerCase();
  const found = Object.entries(EXTENSIONS).find(([, extensions]) => extensions.includes(extension));
  return (found?.[0] as Language | undefined) ?? 'text';
}

export function programHash(program: Program): string {
  return hashOf(`${program.entry}\n${hashOfFiles(program.files)}`);
}

/** The text of the entry file. */
export function codeOf(program: Program): string {
  return program.files[program.entry] ?? '';
}

/** The files that a model reads and edits: all but the warm start. */
export function sourcesOf(program: Program): [path: string, text: string][] {
  return Object.entries(program.files).filter(([path]) => path !== ARTIFACT_FILE);
}

export function withFile(program: Program, path: string, text: string): Program {
  return { entry: program.entry, files: { ...program.files, [path]: text } };
}

/** The program with an evaluator's artifact, if there is one, as its warm start. */
export function withArtifact(program: Program, artifact: Json = null): Program {
  return artifact === null ? program : withFile(program, ARTIFACT_FILE, JSON.stringify(artifact));
}

const FITTED = /(?<=^(?:(?:export )?const )?FITTED\b[^=\n]{0,40}= ?)\[[^[\]]*\]/m;

/** Writes the numbers that an evaluator has fitted into the entry file's array `FITTED`, if it has one. */
export function withFitted(program: Program, fitted: number[] | undefined): Program {
  return fitted ? withFile(program, program.entry, codeOf(program).replace(FITTED, `[${fitted.join(', ')}]`)) : program;
}
