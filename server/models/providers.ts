export type CapField = 'max_tokens' | 'max_completion_tokens';

export interface Provider {
  label: string;
  baseUrl: string;
  /** Servers that people run themselves have none. */
  keyVariable?: string;
  /** DeepSeek and Ollama silently ignore the newer name; OpenAI's reasoning models refuse the older one. */
  capField: CapField;
  /** Its id in the table of prices. */
  listedAs?: string;
  /** A model to suggest. */
  example?: string;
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
  openai: {
    label: 'OpenAI',
    example: 'gpt-6-luna',
    baseUrl: 'https://api.openai.com/v1',
    keyVariable: 'OPENAI_API_KEY',
    listedAs: 'openai',
    capField: 'max_completion_tokens',
  },
  anthropic: {
    label: 'Anthropic',
    example: 'claude-sonnet-5-5',
    baseUrl: 'https://api.anthropic.com/v1',
    keyVariable: 'ANTHROPIC_API_KEY',
    listedAs: 'anthropic',
    capField: 'max_tokens',
  },
  gemini: {
    label: 'Google Gemini',
    example: 'gemini-3.8-flash',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keyVariable: 'GEMINI_API_KEY',
    listedAs: 'google',
    capField: 'max_tokens',
  },
  openrouter: {
    label: 'OpenRouter',
    example: 'anthropic/claude-sonnet-5',
    baseUrl: 'https://openrouter.ai/api/v1',
    keyVariable: 'OPENROUTER_API_KEY',
    listedAs: 'openrouter',
    capField: 'max_tokens',
  },
  deepseek: {
    label: 'DeepSeek',
    example: 'deepseek-flash',
    baseUrl: 'https://api.deepseek.com/v1',
    keyVariable: 'DEEPSEEK_API_KEY',
    listedAs: 'deepseek',
    capField: 'max_tokens',
  },
  vllm: { label: 'vLLM', baseUrl: 'http://127.0.0.1:8000/v1', capField: 'max_tokens' },
  ollama: { label: 'Ollama', baseUrl: 'http://127.0.0.1:11434/v1', capField: 'max_tokens' },
  'llama.cpp': { label: 'llama.cpp', baseUrl: 'http://127.0.0.1:8080/v1', capField: 'max_tokens' },
};

export function providerAt(baseUrl: string): Provider | undefined {
  return Object.values(providers).find((provider) => provider.baseUrl === baseUrl);
}
