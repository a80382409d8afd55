// Adds a slider to each pair of one size. It reuses their pictures, so the file holds each once.
for (const heatmap of document.querySelectorAll(".heatmap")) {
  const article = heatmap.closest("article");
  const wipe = document.createElement("div");
  wipe.className = "wipe";
  wipe.innerHTML = `<div class="frame"><img alt="Expected"><img class="over" alt="Actual"></div>
    <label>Expected <input type="range" aria-label="Wipe from expected to actual"> Actual</label>`;
  const [under, over] = wipe.querySelectorAll("img");
  under.src = article.querySelector(".expected").src;
  over.src = article.querySelector(".actual").src;
  const slider = wipe.querySelector("input");
  slider.oninput = () => wipe.style.setProperty("--split", `${slider.value}%`);
  slider.oninput();
  article.append(wipe);
}
