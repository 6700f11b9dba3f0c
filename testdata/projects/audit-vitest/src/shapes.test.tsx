/** @jsxRuntime classic */
import { describe, it as check, test } from 'vitest';

const withPort = test.extend<{ port: number }>({ port: 80 });
const none: string[] = [];
export const view = (): unknown => <p>test('in markup')</p>;

describe('outer', () => {
  describe.each(['a', 'b'])('inner %s', () => {
    check(`has ${1 + none.length} row`, () => {});
  });
  withPort('has a fixture', ({ port }) => {});
  test.for([{ n: 1 }])('counts $n', () => {});
  test.each(none)('is never made for %s', () => {});
  test.skipIf(true)('is skipped here', () => {});
  test.todo('comes later');
});
