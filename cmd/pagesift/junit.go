package main

import (
	"cmp"
	"encoding/xml"
	"fmt"

	"github.com/pagesift/pagesift/client"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// junit writes the report that CI servers read.
func junit(results []client.TestResult) []byte {
	suite, seconds := junitSuite{Name: "pagesift", Tests: len(results)}, 0.0
	for _, result := range results {
		c := junitCase{Name: result.File, Class: suite.Name, File: result.File, Time: fmt.Sprintf("%.3f", result.Seconds)}
		if seconds += result.Seconds; !result.Passed {
			suite.Failures++
			c.Failure = &junitFailure{cmp.Or(result.Step, result.Error), result.String()}
		}
		if result.Screenshot != "" {
			c.Output = "[[ATTACHMENT|" + result.Screenshot + "]]"
		}
		suite.Cases = append(suite.Cases, c)
	}
	suite.Time = fmt.Sprintf("%.3f", seconds)
	data, _ := xml.MarshalIndent(struct { // Only strings and numbers reach it.
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	return fmt.Append(nil, xml.Header, string(data), "\n")
}
