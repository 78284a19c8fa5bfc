export default {
  render({ model, el }) {
    el.classList.add("ks-slider");
    el.innerHTML = '<input type="range"><input type="number">';
    const [slider, box] = el.children;

    function show() {
      const { value, least, most, end, step } = model.get("state");
      Object.assign(slider, { min: least, max: end, step, value });
      Object.assign(box, { min: least, max: most, step, value });
    }

    function enter({ target }) {
      if (target.value === "") return show();
      const { least, most, step } = model.get("state");
      const isPercent = most === 1 && step < 1 && target.valueAsNumber >= 2;
      const typed = target.valueAsNumber / (isPercent ? 100 : 1);
      const rounded = Number(typed.toFixed(Number.isInteger(step) ? 0 : 4));
      const value = Math.min(Math.max(rounded, least), most);
      slider.value = box.value = value;
      model.send(value);
    }

    slider.oninput = () => (box.value = slider.value);
    slider.onchange = box.onchange = enter;
    model.on("change:state", show);
    show();
  },
};
