function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

export default {
  render({ model, el }) {
    el.classList.add("ks-table");
    const table = add(add(el, "div"), "table");
    const pager = add(el, "nav");
    table.tabIndex = 0;

    function show() {
      const { columns = [], rows = [], start, total = 0, page_rows, n_names } = model.get("content");
      table.replaceChildren();
      const header = table.createTHead().insertRow();
      // Names share the width that the numbers leave, so that no score is pushed out of view.
      columns.forEach((title, place) => {
        const characters = place ? Math.max(title.length + title.includes("@") * 2, 6, place > n_names ? Math.max(...rows.map((row) => row.cells[place].length)) : 0) : Math.max(2, rows.at(-1)?.cells[0].length ?? 0);
        add(header, "th", title).style.width = place && place <= n_names ? "" : `${characters}ch`;
      });
      const body = table.createTBody();
      rows.forEach(({ cells, is_picked, is_faint }, place) => {
        const row = body.insertRow();
        row.setAttribute("aria-selected", is_picked);
        row.classList.toggle("ks-muted", is_faint);
        row.onclick = () => model.send({ pick: start + place });
        for (const cell of cells) add(row, "td", cell).title = cell;
      });

      pager.replaceChildren();
      const [from, to, of] = [start + 1, start + rows.length, total].map((n) => n.toLocaleString("en"));
      add(pager, "span", total ? `${from} to ${to} of ${of}` : "No panel matches.");
      const turns = [
        ["«", "First page", 0], ["‹", "Previous page", start - page_rows],
        ["›", "Next page", start + page_rows], ["»", "Last page", total - 1],
      ];
      turns.forEach(([sign, title, turn_to], place) => {
        const button = add(pager, "button", sign);
        button.title = title;
        button.disabled = place < 2 ? start === 0 : start + page_rows >= total;
        button.onclick = () => model.send({ turn_to });
      });
    }

    table.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      event.stopPropagation();
      const { rows, start } = model.get("content");
      model.send({ pick: start + rows.findIndex((row) => row.is_picked) + step });
    };
    model.on("change:content", show);
    show();
  },
};
