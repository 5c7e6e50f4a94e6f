// Everyday JavaScript: arithmetic, calls, objects, closures, arrays and strings.
/* global unit */
var seed = 1;
function random(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

function countPrimes(limit) {
  var composite = [],
    count = 0;
  for (var i = 0; i < limit; i++) composite.push(false);
  for (var n = 2; n < limit; n++) {
    if (composite[n]) continue;
    count++;
    for (var multiple = n * n; multiple < limit; multiple += n) composite[multiple] = true;
  }
  return count;
}

function Tree(key) {
  this.key = key;
  this.left = this.right = null;
}
Tree.prototype.add = function (key) {
  var side = key < this.key ? "left" : "right";
  if (this[side]) this[side].add(key);
  else this[side] = new Tree(key);
};
Tree.prototype.height = function () {
  return 1 + Math.max(this.left ? this.left.height() : 0, this.right ? this.right.height() : 0);
};

function treeHeight(size) {
  var tree = new Tree(50000);
  while (size--) tree.add(random(100000));
  return tree.height();
}

function commonWords(size) {
  var syllables = "ba ce di fo gu ha ke li mo nu".split(" "),
    counts = {};
  while (size--) {
    var word = syllables[random(10)] + syllables[random(10)] + syllables[random(10)];
    counts[word] = (counts[word] || 0) + 1;
  }
  return Object.keys(counts)
    .sort(function (a, b) {
      return counts[b] - counts[a] || (a < b ? -1 : 1);
    })
    .slice(0, Math.ceil(unit / 50))
    .map(function (word) {
      return word.toUpperCase() + "=" + counts[word];
    });
}

function editDistance(a, b) {
  var above = [];
  for (var j = 0; j <= b.length; j++) above.push(j);
  for (var i = 1; i <= a.length; i++) {
    var row = [i];
    for (j = 1; j <= b.length; j++) {
      var change = a.charAt(i - 1) === b.charAt(j - 1) ? 0 : 1;
      row.push(Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + change));
    }
    above = row;
  }
  return above[b.length];
}

JSON.stringify([
  countPrimes(60 * unit),
  treeHeight(5 * unit),
  editDistance(commonWords(10 * unit).join(), commonWords(10 * unit).join()),
]);
