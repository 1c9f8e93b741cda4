package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

func msSince(began time.Time) float64 { return time.Since(began).Seconds() * 1000 }

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func geometricMean(values []float64) float64 {
	var logs float64
	for _, value := range values {
		logs += math.Log(value)
	}
	return math.Exp(logs / float64(len(values)))
}

// figure writes a number with thousands marked, and with a decimal only if it is small.
func figure(value float64) string {
	format := "%.0f"
	if math.Abs(value) < 10 {
		format = "%.1f"
	}
	return message.NewPrinter(language.English).Sprintf(format, value)
}

// heading starts a part of the report, and the Markdown table that row continues.
func heading(title, about string, columns ...string) {
	fmt.Printf("\n## %s\n\n%s\n\n", title, about)
	row(columns...)
	fmt.Println("|---" + strings.Repeat("|--:", len(columns)-1) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
