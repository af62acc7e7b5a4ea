/** The mask of the Try it tab, drawn on a canvas from brush strokes and from the server's segmentations. */

const MAX_CANVAS_SIDE = 2048;
const MAX_SEGMENTATION_SIDE = 1024;
const OVERLAY_COLOR = "#ff006e";

export class MaskEditor {
  /**
   * The edits in order. Each is a stroke `{tool, width, path}`, a prompt with its segmentation
   * `{tool, coordinates, layer}`, or an example's mask `{layer}`. Lengths and coordinates are in canvas pixels.
   */
  edits = [];

  constructor(canvas) {
    this.canvas = canvas;
  }

  /** Removes all edits, and sizes the canvas for the image element `photo`. */
  reset(photo) {
    const scale = Math.min(1, MAX_CANVAS_SIDE / Math.max(photo.naturalWidth, photo.naturalHeight));
    this.canvas.width = Math.round(photo.naturalWidth * scale);
    this.canvas.height = Math.round(photo.naturalHeight * scale);
    /** Pixels of the photo that is sent for segmentation, per canvas pixel. */
    this.segmentationScale = Math.min(1, MAX_SEGMENTATION_SIDE / Math.max(this.canvas.width, this.canvas.height));
    this.edits = [];
  }

  /** Returns the `point` of a pointer event in canvas pixels, and the `scale` in canvas pixels per CSS pixel. */
  locatePointer({ clientX, clientY }) {
    const { left, top, width } = this.canvas.getBoundingClientRect();
    const scale = this.canvas.width / width;
    return { point: [(clientX - left) * scale, (clientY - top) * scale], scale };
  }

  /** Returns the prompts among `edits`, in the format and the pixels of `/api/demo/mask`. */
  collectPrompts(edits) {
    const prompts = { points: [], subtract: [], boxes: [] };
    for (const { tool, coordinates } of edits) {
      if (coordinates) prompts[tool].push(coordinates.map((value) => Math.floor(value * this.segmentationScale)));
    }
    return prompts;
  }

  /** Converts the black-and-white image in `blob` to a canvas that is transparent where the image is black. */
  async createLayer(blob) {
    const bitmap = await createImageBitmap(blob);
    const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    context.drawImage(bitmap, 0, 0);
    const pixels = context.getImageData(0, 0, bitmap.width, bitmap.height);
    for (let offset = 0; offset < pixels.data.length; offset += 4) pixels.data[offset + 3] = pixels.data[offset];
    context.putImageData(pixels, 0, 0);
    return context.canvas;
  }

  /** Draws the mask on `context` in `color`. */
  draw(context = this.canvas.getContext("2d"), color = OVERLAY_COLOR) {
    context.reset();
    context.lineCap = context.lineJoin = "round";
    // Each segmentation includes the earlier prompts, so only the last one is drawn.
    const lastPrompt = this.edits.findLast((edit) => edit.coordinates);
    for (const edit of this.edits.filter((edit) => !edit.coordinates || edit === lastPrompt)) {
      context.globalCompositeOperation = edit.tool === "erase" ? "destination-out" : "source-over";
      if (edit.layer) {
        context.drawImage(edit.layer, 0, 0, this.canvas.width, this.canvas.height);
      } else {
        context.lineWidth = edit.width;
        context.beginPath();
        for (const [x, y] of edit.path) context.lineTo(x, y);
        // A path of one point would draw nothing.
        context.lineTo(edit.path.at(-1)[0] + 0.01, edit.path.at(-1)[1]);
        context.stroke();
      }
    }
    context.globalCompositeOperation = "source-in";
    context.fillStyle = color;
    context.fillRect(0, 0, this.canvas.width, this.canvas.height);
  }

  /** Resolves to a PNG that is white in the mask and transparent elsewhere. */
  encodeMask() {
    const context = new OffscreenCanvas(this.canvas.width, this.canvas.height).getContext("2d");
    this.draw(context, "white");
    return context.canvas.convertToBlob();
  }

  /** Resolves to a JPEG of the image element `photo`, at the size that segmentation uses. */
  encodeSegmentationInput(photo) {
    const [width, height] = [this.canvas.width, this.canvas.height].map((side) => Math.ceil(side * this.segmentationScale));
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.imageSmoothingQuality = "high";
    context.drawImage(photo, 0, 0, width, height);
    return context.canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 });
  }
}
