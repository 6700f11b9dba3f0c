jest.retryTimes(1);

test.only('chosen', () => {});
test('silenced', () => {});

let tries = 0;
test('wobbles', () => {
  if (process.env.WOBBLE && tries++ === 0) throw new Error('first try');
});
