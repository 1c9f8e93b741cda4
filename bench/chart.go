package main

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	chartWidth = 920
	labelWidth = 130
	panelWidth = 320
	leadWidth  = 75
	rowHeight  = 32
	chartTop   = 104
)

// laneColours follow the order of the products, and can be told apart by the colour-blind.
var laneColours = []string{"#d55e00", "#0072b2", "#009e73", "#777777"}

type canvas struct{ bytes.Buffer }

func (c *canvas) add(format string, values ...any) { fmt.Fprintf(&c.Buffer, format+"\n", values...) }

func (c *canvas) text(x, y float64, attributes, text string) {
	c.add(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y+4, attributes, text)
}

func (c *canvas) line(x1, y1, x2, y2 float64, colour string) {
	c.add(`<path d="M%.1f %.1fL%.1f %.1f" stroke="%s"/>`, x1, y1, x2, y2, colour)
}

// dot is solid for pagesift and a ring for a peer, so that none hides another.
func (c *canvas) dot(x, y float64, lane int) {
	fill := "none"
	if lane == 0 {
		fill = laneColours[lane]
	}
	c.add(`<circle cx="%.1f" cy="%.1f" r="5" fill="%s" stroke="%s" stroke-width="2"/>`, x, y, fill, laneColours[lane])
}

// drawRace returns an SVG with a row for each job, and a panel each for time and tokens.
func drawRace(jobs []job, lanes []lane, floor lane) []byte {
	c := &canvas{}
	height := chartTop + rowHeight*len(jobs) + 34
	c.add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="system-ui, sans-serif" font-size="12" fill="#222">`, chartWidth, height)
	c.add(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	c.text(12, 20, `font-size="16" font-weight="bold"`, "What it takes an agent to learn an outcome, told what to look for (log scales; left is better)")
	x := 18.0
	for i, l := range lanes {
		c.dot(x, 50, i)
		c.text(x+11, 50, "", l.name)
		x += 36 + 7*float64(len(l.name))
	}
	c.line(x, 42, x, 58, "#000")
	c.text(x+8, 50, "", "Floor: raw input")
	for i, j := range jobs {
		c.text(12, rowMiddle(i), "", j.name)
	}
	c.panel(labelWidth, "Milliseconds", laneMs, lanes, floor.ms)
	c.panel(labelWidth+panelWidth+leadWidth, "Tokens", laneTokens, lanes, nil)
	c.add(`</svg>`)
	return c.Bytes()
}

func rowMiddle(row int) float64 { return chartTop + rowHeight*(float64(row)+0.5) }

func (c *canvas) panel(left float64, title string, of func(lane) []float64, lanes []lane, floor []float64) {
	values := slices.Clone(floor)
	for _, l := range lanes {
		values = append(values, of(l)...)
	}
	values = slices.DeleteFunc(values, math.IsNaN)
	low, high := math.Floor(math.Log10(slices.Min(values))), math.Log10(slices.Max(values))+0.15
	place := func(value float64) float64 { return left + panelWidth*(math.Log10(value)-low)/(high-low) }

	ratios := leads(lanes, of)
	bottom, leadEnd := float64(chartTop+rowHeight*len(ratios)), left+panelWidth+leadWidth-25
	c.text(left, chartTop-14, `font-weight="bold"`, title)
	c.text(leadEnd, chartTop-14, `text-anchor="end"`, fmt.Sprintf(`Lead over the best peer: <tspan font-weight="bold">%.1f×</tspan>`, geometricMean(ratios)))
	for power := low; power <= high; power++ {
		tick := math.Pow(10, power)
		c.line(place(tick), chartTop, place(tick), bottom, "#ddd")
		c.text(place(tick), bottom+12, `text-anchor="middle" fill="#666"`, strings.TrimSuffix(figure(tick), ".0"))
	}
	for row, ratio := range ratios {
		y := rowMiddle(row)
		c.line(left, y, left+panelWidth, y, "#eee")
		c.text(leadEnd, y, `text-anchor="end"`, figure(ratio)+"×")
		for i, l := range slices.Backward(lanes) {
			if value := of(l)[row]; !math.IsNaN(value) {
				c.dot(place(value), y, i)
			}
		}
		if floor != nil {
			c.line(place(floor[row]), y-9, place(floor[row]), y+9, "#000")
		}
	}
}
