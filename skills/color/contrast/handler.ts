interface Colors {
  /**
   * The text's color, as `#rrggbb`.
   * @pattern ^#[0-9a-fA-F]{6}$
   */
  foreground: string;
  /**
   * The color behind it, as `#rrggbb`.
   * @pattern ^#[0-9a-fA-F]{6}$
   */
  background: string;
}

interface Contrast {
  /** From 1 for equal colors to 21 for black on white. */
  ratio: number;
  /** The highest WCAG level met. `AA-large` holds for large text only. */
  level: "AAA" | "AA" | "AA-large" | "fail";
}

/** Tells whether text in one color is readable on another, by the WCAG contrast ratio. */
export function execute({ foreground, background }: Colors): Contrast {
  const [text, behind] = [luminance(foreground), luminance(background)];
  const ratio = (Math.max(text, behind) + 0.05) / (Math.min(text, behind) + 0.05);
  const level = ratio >= 7 ? "AAA" : ratio >= 4.5 ? "AA" : ratio >= 3 ? "AA-large" : "fail";
  return { ratio: Math.round(ratio * 100) / 100, level };
}

function luminance(color: string): number {
  const linear = (start: number): number => {
    const channel = Number.parseInt(color.slice(start, start + 2), 16) / 255;
    return channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4;
  };
  return 0.2126 * linear(1) + 0.7152 * linear(3) + 0.0722 * linear(5);
}
