"""JUnit XML, which CI systems show as test results."""

from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from popcheck.reports.common.text import printable


class Check(NamedTuple):
    name: str
    problem: str
    """`failure`, `error`, or empty for a pass."""
    message: str
    details: str = ""


def junit_xml(suite_name: str, checks: Sequence[Check], output: str, seconds: float = 0) -> str:
    """XML cannot hold control characters even escaped, so they are spelt out."""
    problems = [check.problem for check in checks]
    totals = {
        "tests": str(len(checks)),
        "failures": str(problems.count("failure")),
        "errors": str(problems.count("error")),
        "time": f"{seconds:.3f}",
    }
    root, suite_name = Element("testsuites", totals), printable(suite_name)
    suite = SubElement(root, "testsuite", {"name": suite_name, **totals})
    for check in checks:
        case = SubElement(suite, "testcase", classname=suite_name, name=printable(check.name))
        # One run serves every check, so each is given an equal share of its time.
        case.set("time", f"{seconds / len(checks):.3f}")
        if check.problem:
            problem = SubElement(case, check.problem, message=printable(check.message))
            problem.text = printable(check.details)
    SubElement(suite, "system-out").text = printable(output)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
