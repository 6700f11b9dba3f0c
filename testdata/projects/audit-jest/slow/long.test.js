test('excluded', () => {});
