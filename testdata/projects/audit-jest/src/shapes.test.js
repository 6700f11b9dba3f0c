const { it: check } = require('@jest/globals');

const none = [];

describe('outer', () => {
  describe.each(['a', 'b'])('inner %s', () => {
    check(`has ${1 + none.length} row`, () => {});
  });
  test.concurrent('runs beside others', async () => {});
  test.each`
    n
    ${1}
  `('counts $n', () => {});
  for (const name of none) test(`is never made for ${name}`, () => {});
  xit('is skipped here', () => {});
  test.todo('comes later');
});
