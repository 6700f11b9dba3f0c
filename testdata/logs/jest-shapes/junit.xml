<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="8" failures="8" errors="1" time="0.608">
  <testsuite name="undefined" errors="0" failures="8" skipped="0" timestamp="2027-01-04T11:26:35" time="0.402" tests="8">
    <testcase classname=" reads a file" name=" reads a file" time="0.003">
      <failure>Error: ENOENT: no such file or directory, open &apos;/home/runner/work/app/app/out/none.json&apos;
    at Object.openSync (node:fs:573:18)
    at readFileSync (node:fs:452:35)
    at Object.readFileSync (/home/runner/work/app/app/src/bus.test.js:25:33)
    at Promise.finally.completed (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/runner/work/app/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/runner/work/app/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/runner/work/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname=" times out" name=" times out" time="0.027">
      <failure>Error: thrown: &quot;Exceeded timeout of 20 ms for a test.
Add a timeout value to this test to increase the timeout, if this is a long-running test. See https://jestjs.io/docs/api#testname-fn-timeout.&quot;
    at _getError (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1985:12)
    at Array.map (&lt;anonymous&gt;)
    at makeSingleTestResult (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1915:38)
    at makeTestResults (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1945:26)
    at makeRunResult (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1876:18)
    at run (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:797:35)
    at runAndTransformResultsToJestFormat (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/runner/work/app/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/runner/work/app/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/runner/work/app/node_modules/jest-runner/build/index.js:315:7)

[cause]: Error: thrown: &quot;Exceeded timeout of 20 ms for a test.
Add a timeout value to this test to increase the timeout, if this is a long-running test. See https://jestjs.io/docs/api#testname-fn-timeout.&quot;
    at Object.test (/home/runner/work/app/app/src/bus.test.js:21:1)
    at ModuleExecutor.exec (/home/runner/work/app/node_modules/jest-runtime/build/index.js:3055:26)
    at CjsLoader.loadModule (/home/runner/work/app/node_modules/jest-runtime/build/index.js:440:36)
    at CjsLoader.requireModule (/home/runner/work/app/node_modules/jest-runtime/build/index.js:335:12)
    at Runtime.requireModule (/home/runner/work/app/node_modules/jest-runtime/build/index.js:4981:27)
    at jestAdapter (/home/runner/work/app/node_modules/jest-circus/build/runner.js:96:13)
    at runTestInternal (/home/runner/work/app/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/runner/work/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="shared two" name="shared two" time="0.001">
      <failure>RangeError: no port is free
    at Object.&lt;anonymous&gt; (/home/runner/work/app/app/src/bus.test.js:15:11)
    at Promise.finally.completed (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusHook (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1136:40)
    at _runTestInContext (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1097:5)
    at runTestWithContext (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/runner/work/app/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/runner/work/app/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/runner/work/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="shared one" name="shared one" time="0.001">
      <failure>RangeError: no port is free
    at Object.&lt;anonymous&gt; (/home/runner/work/app/app/src/bus.test.js:15:11)
    at Promise.finally.completed (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusHook (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1136:40)
    at _runTestInContext (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1097:5)
    at runTestWithContext (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/runner/work/app/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/runner/work/app/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/runner/work/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname=" asserts" name=" asserts" time="0.003">
      <failure>assert.strictEqual(received, expected)

Expected value to strictly be equal to:
  2
Received:
  1
    at Object.strictEqual (/home/runner/work/app/app/src/bus.test.js:23:30)
    at Promise.finally.completed (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/runner/work/app/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/runner/work/app/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/runner/work/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="a bus throws" name="a bus throws" time="0.001">
      <failure>TypeError: the bus is closed
    at send (/home/runner/work/app/app/src/bus.js:4:9)
    at Object.send (/home/runner/work/app/app/src/bus.test.js:9:24)
    at Promise.finally.completed (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/runner/work/app/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/runner/work/app/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/runner/work/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="a bus when closed sends nothing" name="a bus when closed sends nothing" time="0.006">
      <failure>Error: expect(received).toEqual(expected) // deep equality

- Expected  - 1
+ Received  + 1

  Object {
-   &quot;sent&quot;: 0,
+   &quot;sent&quot;: 1,
  }
    at Object.toEqual (/home/runner/work/app/app/src/bus.test.js:7:53)
    at Promise.finally.completed (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/runner/work/app/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/runner/work/app/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/runner/work/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="a bus adds 1 frame" name="a bus adds 1 frame" time="0.007">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: &quot;none&quot;
Received: &quot;1 frame&quot;
    at toBe (/home/runner/work/app/app/src/bus.test.js:10:63)
    at Object.&lt;anonymous&gt; (/home/runner/work/app/node_modules/jest-each/build/index.js:80:140)
    at Promise.finally.completed (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/home/runner/work/app/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/home/runner/work/app/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/home/runner/work/app/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/home/runner/work/app/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
  </testsuite>
  <testsuite name="src/load.test.js" errors="1" failures="0" skipped="0" timestamp="1970-01-01T00:00:00" time="0" tests="0">
    <testcase classname="Test suite failed to run" name="src/load.test.js" time="0">
      <error>  ● Test suite failed to run

    Cannot find module &apos;./missing.js&apos; from &apos;src/load.test.js&apos;

    &gt; 1 | require(&apos;./missing.js&apos;);
        | ^
      2 |

      at Resolver._throwModNotFoundError (../node_modules/jest-resolve/build/index.js:1031:11)
      at Object.require (src/load.test.js:1:1)
</error>
    </testcase>
    <testcase classname="Test suite failed to run" name="src/load.test.js" time="0">
      <failure>{&quot;code&quot;:&quot;MODULE_NOT_FOUND&quot;,&quot;hint&quot;:&quot;&quot;,&quot;requireStack&quot;:[&quot;/home/runner/work/app/app/src/load.test.js&quot;],&quot;siblingWithSimilarExtensionFound&quot;:false,&quot;moduleName&quot;:&quot;./missing.js&quot;,&quot;_originalMessage&quot;:&quot;Cannot find module &apos;./missing.js&apos; from &apos;src/load.test.js&apos;&quot;}</failure>
    </testcase>
  </testsuite>
</testsuites>