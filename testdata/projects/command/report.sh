# Writes a report of two tests. $1 goes into the second, and $2 among the suite's attributes.
mkdir -p out/unit
cat >out/unit/report.xml <<XML
<testsuite name="sums" tests="7" failures="0" $2>
  <testcase name="adds"/>
  <testcase name="carries">${1:+<$1 message='got 1, want 2'/>}</testcase>
</testsuite>
XML
