// @ts-check
// No usual pattern matches this test, since repro's cache may lie within a project.
export default { test: { include: ['warm.mjs'], globals: true } };
