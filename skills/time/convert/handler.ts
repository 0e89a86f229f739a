interface Input {
  /** An IANA time zone, such as `Asia/Shanghai`. The default is the caller's. */
  zone?: string;
  /**
   * The moment to convert, with its UTC offset. The default is now.
   * @format date-time
   */
  at?: string;
}

interface Output {
  /** The zone that the time is given in. */
  zone: string;
  /** The date and time on a clock there, as `YYYY-MM-DD HH:MM`. */
  local: string;
  /** The day of the week there. */
  weekday: string;
  /** The distance from UTC, such as `GMT+08:00`. */
  offset: string;
}

export function execute(input: Input, ctx: { time_zone?: string }): Output {
  const zone = input.zone ?? ctx.time_zone ?? "UTC";
  const part = partsOf(input.at === undefined ? new Date() : new Date(input.at), zone);
  const local = `${part.year}-${part.month}-${part.day} ${part.hour}:${part.minute}`;
  return { zone, local, weekday: part.weekday, offset: part.timeZoneName };
}

function partsOf(moment: Date, timeZone: string): Record<string, string> {
  const two = "2-digit";
  try {
    const format = new Intl.DateTimeFormat("en-GB", {
      timeZone, timeZoneName: "longOffset", weekday: "long", hourCycle: "h23",
      year: "numeric", month: two, day: two, hour: two, minute: two,
    });
    return Object.fromEntries(format.formatToParts(moment).map(({ type, value }) => [type, value]));
  } catch (cause) {
    const message = "`zone` must be an IANA time zone, and `at` a time such as 2030-01-31T09:00:00Z";
    throw Object.assign(new Error(message, { cause }), { code: "validation_error" });
  }
}
