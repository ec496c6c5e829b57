// The Grading tab's chart: daily averages over the three bands, with a mark at each change.
const canvas = document.getElementById("grade-chart");
const trend = JSON.parse(document.getElementById("chart-data").textContent);
const MARK_RADIUS = 9;
const DAY_MILLISECONDS = 86_400_000;
const TONE_OF_VERDICT = { better: "--green", worse: "--red", unclear: "--muted" };

// These are the brain's calendar days. Reading them as UTC keeps the browser's zone out of it.
const dateOf = (index) => new Date(Date.parse(trend.firstDay) + index * DAY_MILLISECONDS);
const named = (index, style) => dateOf(index).toLocaleDateString("en-GB", { timeZone: "UTC", ...style });

const days = Array.from({ length: trend.days }, (_, x) => ({ x, y: null }));
for (const [x, y, graded, runs] of trend.points) days[x] = { x, y, graded, runs };

/** A theme variable as the colour that it stands for now, which is all that a canvas can take. */
function colour(variable) {
  canvas.style.color = `var(${variable})`;
  return getComputedStyle(canvas).color;
}

const bands = {
  id: "bands",
  beforeDraw({ ctx, chartArea: { left, width }, scales: { y } }) {
    const edges = [0, trend.orangeFrom, trend.greenFrom, 100].map((grade) => y.getPixelForValue(grade));
    ctx.save();
    ["--red-band", "--orange-band", "--green-band"].forEach((band, index) => {
      ctx.fillStyle = colour(band);
      ctx.fillRect(left, edges[index + 1], width, edges[index] - edges[index + 1] - 1);
    });
    ctx.restore();
  },
};

const marks = {
  id: "marks",
  beforeDatasetsDraw({ ctx, chartArea: { top, bottom }, scales: { x } }) {
    ctx.save();
    ctx.font = "600 11px Inter, sans-serif";
    ctx.textAlign = "center";
    ctx.textBaseline = "middle";
    trend.marks.forEach(({ at, verdict }, index) => {
      const across = x.getPixelForValue(at);
      const middle = top - MARK_RADIUS - 3;
      ctx.strokeStyle = ctx.fillStyle = colour(TONE_OF_VERDICT[verdict]);
      ctx.setLineDash([3, 3]);
      ctx.beginPath();
      ctx.moveTo(across, middle);
      ctx.lineTo(across, bottom);
      ctx.stroke();
      ctx.beginPath();
      ctx.arc(across, middle, MARK_RADIUS, 0, 2 * Math.PI);
      ctx.fill();
      ctx.fillStyle = colour("--surface");
      ctx.fillText(index + 1, across, middle + 0.5);
    });
    ctx.restore();
  },
};

function dayTicks(axis) {
  const room = Math.max(2, Math.floor(canvas.parentElement.clientWidth / 75));
  const step = [1, 2, 7, 14, 28, 56, 91, 182].find((gap) => trend.days / gap <= room) ?? 182;
  axis.ticks = days.filter(({ x }) => (trend.days - 1 - x) % step === 0).map(({ x }) => ({ value: x }));
}

function draw() {
  Chart.getChart(canvas)?.destroy();
  Chart.defaults.font.family = "Inter, sans-serif";
  const [line, muted] = [colour("--accent"), colour("--muted")];
  const isCrowded = canvas.parentElement.clientWidth / trend.days < 6;
  new Chart(canvas, {
    type: "line",
    plugins: [bands, marks],
    data: {
      datasets: [{
        data: days, spanGaps: false, clip: false, borderColor: line, backgroundColor: line,
        borderWidth: isCrowded ? 1.5 : 2, pointRadius: isCrowded ? 1.25 : 2.5, pointHoverRadius: 5, pointHitRadius: 8,
      }],
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      layout: { padding: { top: trend.marks.length ? 2 * MARK_RADIUS + 6 : 8, right: MARK_RADIUS } },
      interaction: { mode: "nearest", axis: "x", intersect: false },
      scales: {
        x: {
          type: "linear", min: -0.5, max: trend.days - 0.5, afterBuildTicks: dayTicks,
          grid: { display: false }, border: { display: false },
          ticks: { color: muted, maxRotation: 0, callback: (x) => named(x, { day: "numeric", month: "short" }) },
        },
        y: {
          min: 0, max: 100, grid: { display: false }, border: { display: false }, ticks: { color: muted },
          afterBuildTicks: (axis) => {
            axis.ticks = [0, trend.orangeFrom, trend.greenFrom, 100].map((value) => ({ value }));
          },
        },
      },
      plugins: {
        legend: { display: false },
        tooltip: {
          displayColors: false,
          padding: 10,
          callbacks: {
            title: ([{ raw }]) => named(raw.x, { dateStyle: "long" }),
            label: ({ raw }) => [`Average ${raw.y}`, `${raw.graded} of ${raw.runs} runs graded`],
          },
        },
      },
      onClick(_, [point]) {
        if (point) location.assign(`${trend.runsUrl}&day=${dateOf(point.index).toISOString().slice(0, 10)}`);
      },
    },
  });
}

draw();
document.fonts.ready.then(() => Chart.getChart(canvas).update());
addEventListener("themechange", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
