import { compact } from "../../state/format";
import { amountOf, costInWords, dollars, scaleTop, seriesOf, tokensIn, type Bar, type Measure } from "./figures";

const dayInWords = (day: string) => new Date(`${day}T12:00`).toLocaleDateString([], { month: "short", day: "numeric" });

function described({ day, total }: Bar) {
  return `${dayInWords(day)}: ${total ? `${costInWords(total)}, ${compact(tokensIn(total))} tokens` : "nothing"}`;
}

/** A bar for each day, stacked by series. A question mark stands on a day whose cost is partly unknown. */
export function DayChart({ bars, measure, names }: { bars: Bar[]; measure: Measure; names: string[] }) {
  const top = scaleTop(Math.max(...bars.map(({ total }) => (total ? amountOf(total, measure) : 0))));
  const inWords = measure === "cost" ? dollars : compact;
  const labelled = [...new Set([bars[0], bars[Math.floor(bars.length / 2)], bars.at(-1)])];
  const hasRest = names.length > 0 && bars.some(({ parts }) => parts.at(-1));
  return (
    <figure className="day-chart">
      <div className="day-scale muted" aria-hidden>
        {[top, top / 2, 0].map((amount) => (
          <span key={amount}>{inWords(amount)}</span>
        ))}
      </div>
      <div className="day-bars" role="group" aria-label={`Each day's ${measure}`}>
        {bars.map((bar) => (
          <div key={bar.day} role="img" aria-label={described(bar)} title={described(bar)}>
            {bar.parts.map(
              (part, index) =>
                part > 0 && (
                  <i
                    key={index}
                    data-series={seriesOf(index, names.length)}
                    style={{ height: `${(100 * part) / top}%` }}
                  />
                ),
            )}
            {measure === "cost" && bar.total?.cost === null && <b>?</b>}
          </div>
        ))}
      </div>
      <div className="day-names muted" aria-hidden>
        {labelled.map((bar) => bar && <span key={bar.day}>{dayInWords(bar.day)}</span>)}
      </div>
      <figcaption>
        {[...names, ...(hasRest ? ["The rest"] : [])].map((name, index) => (
          <span key={index}>
            <i data-series={seriesOf(index, names.length)} /> <span className="clip">{name}</span>
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
