export type CapField = 'max_tokens' | 'max_completion_tokens';

export interface Provider {
  baseUrl: string;
  /** Servers that people run themselves have none. */
  keyVariable?: string;
  /** DeepSeek and Ollama silently ignore the newer name; OpenAI's reasoning models refuse the older one. */
  capField: CapField;
}

export const providerNames = [
  'openai',
  'anthropic',
  'gemini',
  'openrouter',
  'deepseek',
  'vllm',
  'ollama',
  'llama.cpp',
] as const;

export const providers: Record<(typeof providerNames)[number], Provider> = {
  openai: { baseUrl: 'https://api.openai.com/v1', keyVariable: 'OPENAI_API_KEY', capField: 'max_completion_tokens' },
  anthropic: { baseUrl: 'https://api.anthropic.com/v1', keyVariable: 'ANTHROPIC_API_KEY', capField: 'max_tokens' },
  gemini: {
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keyVariable: 'GEMINI_API_KEY',
    capField: 'max_tokens',
  },
  openrouter: { baseUrl: 'https://openrouter.ai/api/v1', keyVariable: 'OPENROUTER_API_KEY', capField: 'max_tokens' },
  deepseek: { baseUrl: 'https://api.deepseek.com/v1', keyVariable: 'DEEPSEEK_API_KEY', capField: 'max_tokens' },
  vllm: { baseUrl: 'http://127.0.0.1:8000/v1', capField: 'max_tokens' },
  ollama: { baseUrl: 'http://127.0.0.1:11434/v1', capField: 'max_tokens' },
  'llama.cpp': { baseUrl: 'http://127.0.0.1:8080/v1', capField: 'max_tokens' },
};

export function providerAt(baseUrl: string): Provider | undefined {
  return Object.values(providers).find((provider) => provider.baseUrl === baseUrl);
}
