import { minute } from '../site/time';

export const hour: number = 60 * minute;
