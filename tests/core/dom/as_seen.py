"""Markup, and the value of its first element that has `data-it`. The library and each export must give these."""

ONE = "The ferry left before the fog had lifted from the quay, as it did on most days."
TWO = "Nobody on board would say who had paid for the crates."
CODE = "def f(a):\n    if a:\n\n        return  1;"


def cell(markup):
    return f"<table><tr><td data-it>{markup}</td></tr></table>"


HIDDEN = [
    ('<p data-it><span style="display:none">000179</span>179</p>', "179"),
    ('<p data-it>Lamp<i hidden>x</i><b id="sku" class="d-none">7</b><b class="hidden text-sm">y</b></p>', "Lamp"),
    ('<p data-it>Lamp<span class="screen-reader-text"> (opens a window)</span></p>', "Lamp"),
    ('<p data-it>Lamp<span class="tooltip-content" hidden>A light</span></p>', "Lamp"),
    ('<p data-it><i class="star"></i><span class="sr-only">4 out of 5</span></p>', "4 out of 5"),
    ('<p data-it>Lamp<span style="position: absolute; left: -9999px">Stolen</span></p>', "Lamp"),
    ("<p hidden data-it>Asked <b>for</b></p>", "Asked for"),
]
FOLDED = [
    ('<p data-it>Start <span class="more-text" style="display: none">and end</span></p>', "Start and end"),
    ('<p data-it>Start <span hidden>and end</span><a class="read-more">Read more</a></p>', "Start and end"),
    ('<div data-it><div>One</div><div id="tab-2" hidden>Two</div><p role="tabpanel" hidden>3</p></div>', "One Two 3"),
    ("<div data-it>One<div hidden><p>Two</p><p>Three</p></div></div>", "One Two Three"),
    ('<p data-it>One <b hidden="until-found">two</b> <b class="hidden md:inline">three</b></p>', "One two three"),
    ("<details data-it><summary>Care</summary>Wash cold</details>", "Care Wash cold"),
]
SUPERSCRIPTS = [
    ('<p data-it>917<sup><a href="#n1">1</a></sup><sup>[2]</sup><sup>*</sup></p>', "917"),
    ('<p data-it>17<a href="#n1"><sup>1</sup></a><sup class="footnote">b</sup></p>', "17"),
    ("<p data-it>4,812<sup>3</sup></p>", "4,812"),
    ("<p data-it>917<sup>a</sup>, 20<sup>1</sup>, 35<sup>2)</sup>, 1<sup>a</sup></p>", "917, 20, 35, 1a"),
    ('<p data-it>917<a class="fn" href="#n">1</a><span class="footnote-ref">2</span></p>', "917"),
    ("<p data-it>$34<sup>99</sup></p>", "$34.99"),
    ("<p data-it><sup>$</sup><b>34</b><sup>.99</sup></p>", "$34.99"),
    ('<p data-it>$34<span class="price-fraction">99</span></p>', "$34.99"),
    ("<p data-it>1.234<sup>99</sup> €</p>", "1.234,99 €"),
    ("<p data-it>$288<span>94</span></p>", "$288.94"),
    ("<p data-it>Now <b>$</b><span><span>1,288</span><small>94</small></span> each</p>", "Now $1,288.94 each"),
    ("<p data-it><span>1.288</span><span>94</span> €</p>", "1.288,94 €"),
    ("<p data-it>288€<sup>94</sup></p>", "288€94"),
    ("<p data-it>$12 <span>20</span> left, $1<span>20</span>0</p>", "$12 20 left, $1200"),
    ("<p data-it>$12.50<span>20</span></p>", "$12.5020"),
    ("<p data-it>In 19<span>98</span></p>", "In 1998"),
    ("<p>$288<span data-it>94</span></p>", "94"),
    ("<p data-it>37 m<sup>2</sup>, 1<sup>st</sup>, 10<sup>-3</sup>, H<sub>2</sub>O</p>", "37 m², 1st, 10⁻³, H2O"),
    ("<p data-it>1<sup>1</sup>/<sub>2</sub> cups (<sup>3</sup>&frasl;<sub>4</sub> pt)</p>", "1 1/2 cups (3⁄4 pt)"),
    ("<p>$34<sup data-it>99</sup></p>", "99"),
]
CHOICES = [
    ("<p data-it>Size <select><option>S<option selected>M</select></p>", "Size M"),
    ("<select data-it><option>S<option>M</select>", "S"),
    ("<select data-it multiple><option>S<option selected>M<option selected>L</select>", "M, L"),
    ('<select data-it><option value="">Choose a size<option>M</select>', ""),
]
ICONS = [
    (cell('<img src="/1.png" alt="Nein">'), "Nein"),
    (cell('<i class="fa-solid fa-circle-xmark"></i>'), "No"),
    (cell('<svg><use href="#icon-check"></use></svg>'), "Yes"),
    (cell("<svg><title>No</title></svg>"), "No"),
    (cell('<i class="fa fa-check"></i>'), "Yes"),
    (cell('<span><img src="/i/cross.png"></span>'), "No"),
    (cell('<svg aria-label="Yes"><path/></svg>'), "Yes"),
    (cell('<i class="material-icons">close</i>'), "No"),
    (cell('<input type="checkbox" disabled checked>'), "Yes"),
    (cell("✔\ufe0f"), "Yes"),
    (cell("<b>✗</b>"), "No"),
    (cell('<i class="fa fa-check"></i> Dishwasher'), "Dishwasher"),
    (cell('<img src="/flags/no.png"><span class="flag-icon-no"></span>'), ""),
    (cell('<a href="/remove"><i class="fa fa-times"></i></a>'), ""),
    ('<p data-it><b>Dogs:</b> <i class="bi bi-x"></i></p>', "Dogs: No"),
    ('<p>Dogs <i data-it class="icon-tick"></i></p>', "Yes"),
    ('<p>Dogs <img data-it alt="No" src="a.png"></p>', "No"),
    ('<p data-it><i class="material-icons">place</i> Ely</p>', "Ely"),
]
INSERTS = [
    ('<h1 data-it><span class="flag">Just added</span>Tray</h1>', "Tray"),
    ('<div class="card-title" data-it>Tray <span class="badge">-20%</span></div>', "Tray"),
    ('<p data-it>Stock: <span class="badge">12</span></p>', "Stock: 12"),
    ('<div data-it>One <div class="ad-slot">Buy</div><aside>Read this</aside> two</div>', "One two"),
    ('<div data-it><p>One</p><p><b>Related:</b> <a href="/x">Ten ladles</a></p><p>Two</p></div>', "One Two"),
    ('<p data-it>Now <span class="promo">$9</span></p>', "Now $9"),
    ("<p data-it><ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>字</p>", "漢字"),
]
PLACEHOLDERS = [
    ('<p data-it><a href="/x">[email&#160;protected]</a></p>', ""),
    ('<p data-it>Write to <a><span class="__cf_email__">[email&#160;protected]</span></a></p>', "Write to"),
    ("<span data-it>[email&#160;protected]</span>", ""),
    ("<p data-it>{{ product.price }}</p>", ""),
    ("<p data-it>Loading…</p>", ""),
]
PRICES = [
    ("<p data-it><del>$320.00</del> $288.94</p>", "$288.94"),
    ('<p data-it><span class="was">$320.00</span> <span class="now">$288.94</span></p>', "$288.94"),
    ('<p data-it><span class="price old">$320.00</span> <span class="price">$288.94</span></p>', "$288.94"),
    ("<p data-it><del>$320.00</del></p>", "$320.00"),
    ("<p><del><b data-it>$12.00</b></del> <ins><b data-it>$9.00</b></ins></p>", "$9.00"),
    ('<div><p data-it style="text-decoration: line-through">$12</p><p>Sale $9</p></div><p data-it>$0</p>', ""),
    ("<p><s data-it>$12.00</s> Sold out</p>", "$12.00"),
    ("<table><tr><td><s data-it>$12.00</s></td><td>$9.00</td></tr></table>", "$12.00"),
]
LAYOUT = [
    ("<div data-it>10 Mill Lane<br>Ely<p>England</p></div>", "10 Mill Lane Ely England"),
    (f"<div data-it><p>{ONE}</p>\n<p>{TWO}</p></div>", f"{ONE}\n{TWO}"),
    (f"<pre data-it>\n{CODE}\n</pre>", CODE),
    (f"<pre><code data-it>{CODE}</code></pre>", CODE),
    (f"<div data-it><p>Try  this:</p><pre><b>def</b>{CODE[3:]}</pre>Done</div>", f"Try this:\n{CODE}\nDone"),
    ("<pre data-it>a<br>  b</pre>", "a\n  b"),
]
AS_SEEN = [*HIDDEN, *FOLDED, *SUPERSCRIPTS, *CHOICES, *ICONS, *INSERTS, *PLACEHOLDERS, *PRICES, *LAYOUT]
