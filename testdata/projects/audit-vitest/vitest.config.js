export default {
  test: {
    include: ['{src,slow}/**/*.test.?(c|m)[jt]s?(x)'],
    exclude: ['slow/**'],
    allowOnly: true,
    pool: 'threads',
    reporters: ['default', 'junit'],
    outputFile: 'junit.xml',
  },
};
