"""Runs a project's unittest tests, and writes JUnit XML to $JUNIT_XML, as pytest would."""

import os
import unittest
from xml.etree import ElementTree

report = ElementTree.Element("testsuite")


class Recording(unittest.TextTestResult):
    def startTest(self, test):
        super().startTest(test)
        self.problems = len(self.failures + self.errors)

    def stopTest(self, test):
        super().stopTest(test)
        classname, _, name = test.id().rpartition(".")
        case = ElementTree.SubElement(report, "testcase", classname=classname, name=name)
        if len(self.failures + self.errors) > self.problems:
            ElementTree.SubElement(case, "failure")


unittest.TextTestRunner(resultclass=Recording).run(unittest.defaultTestLoader.discover("."))
ElementTree.ElementTree(report).write(os.environ["JUNIT_XML"])
