export type * from '../../server/api/types.ts';
