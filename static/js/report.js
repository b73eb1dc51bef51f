// The report keeps its own styles in a frame, which grows so that only the page scrolls.

const frame = document.querySelector("iframe.report");

function fit() {
  const page = frame.contentDocument?.documentElement;
  if (page?.offsetHeight && frame.contentDocument.URL !== "about:blank") {
    frame.style.height = `${page.offsetHeight + 4}px`;
  }
}

frame.addEventListener("load", fit);
addEventListener("resize", fit);
fit();
