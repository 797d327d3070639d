//! The README's bar chart.

const LABELS: f64 = 200.0;
const LONGEST: f64 = 380.0;
const ROW: usize = 28;

/// An SVG picture with a bar for each ratio, and a line at 1.
pub fn bars(title: &str, ratios: &[(&str, f64)]) -> String {
    let scale = LONGEST / ratios.iter().map(|(_, ratio)| *ratio).fold(1.0, f64::max);
    let bottom = 44 + ROW * ratios.len();
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='640' height='{}' font-family='sans-serif' font-size='14'>\n\
         <rect width='100%' height='100%' rx='6' fill='white'/>\n\
         <text x='12' y='24' font-weight='bold'>{title}</text>\n",
        bottom + 24
    );
    for (row, (label, ratio)) in ratios.iter().enumerate() {
        let (top, length) = (42 + ROW * row, ratio * scale);
        svg += &format!(
            "<text x='{}' y='{line}' text-anchor='end'>{label}</text>\
             <rect x='{LABELS}' y='{top}' width='{length:.0}' height='20' fill='#2a7fb8'/>\
             <text x='{:.0}' y='{line}'>{ratio:.1}</text>\n",
            LABELS - 8.0,
            LABELS + length + 6.0,
            line = top + 15,
        );
    }
    svg + &format!(
        "<path d='M{x:.0} 36V{bottom}' stroke='black' stroke-dasharray='3'/>\
         <text x='{x:.0}' y='{}' text-anchor='middle' font-size='12'>comgr</text>\n</svg>\n",
        bottom + 14,
        x = LABELS + scale,
    )
}
