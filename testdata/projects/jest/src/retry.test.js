// @ts-check
jest.retryTimes(2);

let tries = 0;

test('is retried', () => {
  expect(++tries).toBe(2);
});
