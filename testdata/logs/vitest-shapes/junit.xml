<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="10" failures="9" errors="0" time="0.042726519">
    <testsuite name="src/bus.test.js" timestamp="2027-01-04T11:26:33.186Z" hostname="runner" tests="9" failures="8" errors="0" skipped="0" time="0.042726519">
        <testcase classname="src/bus.test.js" name="a bus &gt; when closed &gt; sends nothing" time="0.007832218">
            <failure message="expected { sent: 1 } to deeply equal { sent: +0 }" type="AssertionError">
AssertionError: expected { sent: 1 } to deeply equal { sent: +0 }

- Expected
+ Received

  {
-   &quot;sent&quot;: 0,
+   &quot;sent&quot;: 1,
  }

 ❯ src/bus.test.js:8:53
            </failure>
        </testcase>
        <testcase classname="src/bus.test.js" name="a bus &gt; throws" time="0.000834916">
            <failure message="the bus is closed" type="TypeError">
TypeError: the bus is closed
 ❯ send src/bus.js:4:9
 ❯ src/bus.test.js:10:24
            </failure>
        </testcase>
        <testcase classname="src/bus.test.js" name="a bus &gt; adds 1 frame" time="0.001554189">
            <failure message="expected &apos;1 frame&apos; to be &apos;none&apos; // Object.is equality" type="AssertionError">
AssertionError: expected &apos;1 frame&apos; to be &apos;none&apos; // Object.is equality

Expected: &quot;none&quot;
Received: &quot;1 frame&quot;

 ❯ src/bus.test.js:11:63
            </failure>
        </testcase>
        <testcase classname="src/bus.test.js" name="shared &gt; one" time="0.000505405">
            <failure message="no port is free" type="RangeError">
RangeError: no port is free
 ❯ src/bus.test.js:16:11
            </failure>
        </testcase>
        <testcase classname="src/bus.test.js" name="shared &gt; two" time="0.000243313">
            <failure message="no port is free" type="RangeError">
RangeError: no port is free
 ❯ src/bus.test.js:16:11
            </failure>
        </testcase>
        <testcase classname="src/bus.test.js" name="times out" time="0.022036694">
            <failure message="Test timed out in 20ms.
If this is a long-running test, pass a timeout value as the last argument or configure it globally with &quot;testTimeout&quot;." type="Error">
Error: Test timed out in 20ms.
If this is a long-running test, pass a timeout value as the last argument or configure it globally with &quot;testTimeout&quot;.
 ❯ src/bus.test.js:22:1
            </failure>
        </testcase>
        <testcase classname="src/bus.test.js" name="asserts" time="0.001619637">
            <failure message="Expected values to be strictly equal:

1 !== 2
" type="AssertionError">
AssertionError: Expected values to be strictly equal:

1 !== 2


- Expected
+ Received

- 2
+ 1

 ❯ src/bus.test.js:24:30
            </failure>
        </testcase>
        <testcase classname="src/bus.test.js" name="reads a file" time="0.000511574">
            <failure message="ENOENT: no such file or directory, open &apos;/home/runner/work/app/app/out/none.json&apos;" type="Error">
Error: ENOENT: no such file or directory, open &apos;/home/runner/work/app/app/out/none.json&apos;
 ❯ src/bus.test.js:26:33

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { errno: -2, code: &apos;ENOENT&apos;, syscall: &apos;open&apos;, path: &apos;/home/runner/work/app/app/out/none.json&apos; }
            </failure>
        </testcase>
        <testcase classname="src/bus.test.js" name="leaks" time="0.005998511">
        </testcase>
    </testsuite>
    <testsuite name="src/load.test.js" timestamp="2027-01-04T11:26:33.197Z" hostname="runner" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="src/load.test.js" name="src/load.test.js" time="0">
            <failure message="Cannot find module &apos;./missing.js&apos; imported from /home/runner/work/app/app/src/load.test.js" type="Error">
Error: Cannot find module &apos;./missing.js&apos; imported from /home/runner/work/app/app/src/load.test.js
 ❯ src/load.test.js:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;ERR_MODULE_NOT_FOUND&apos; }
            </failure>
        </testcase>
    </testsuite>
</testsuites>
