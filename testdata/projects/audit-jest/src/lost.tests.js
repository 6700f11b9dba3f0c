test('overlooked', () => {});
