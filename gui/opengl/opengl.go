// Package opengl keeps the graphics driver from holding memory that the window has no use for.
package opengl

import "github.com/go-gl/glfw/v3.4/glfw"

// OmitDepth has the next window made without buffers for depth and stencils. Nothing is drawn with them,
// and without a graphics card they would take a third of each repaint.
func OmitDepth() {
	glfw.WindowHint(glfw.DepthBits, 0)
	glfw.WindowHint(glfw.StencilBits, 0)
}
