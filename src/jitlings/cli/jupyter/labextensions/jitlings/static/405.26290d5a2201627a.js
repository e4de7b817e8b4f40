"use strict";(self.rspackChunkjitlings=self.rspackChunkjitlings||[]).push([[405],{21(e,r,o){var t=o(22),n=o.n(t),i=o(23),a=(o.n(i))()(n());a.push([e.id,`/* Colours are JupyterLab's variables, so that each theme applies. Marks are as in a verdict. */

#jitlings-course {
  background: var(--jp-layout-color1);
  color: var(--jp-ui-font-color1);
  display: flex;
  flex-direction: column;
  font-size: var(--jp-ui-font-size1);
  line-height: 1.4;
  --jp-sidebar-min-width: 290px;
}
#jitlings-course :is(h2, h3) {
  font-size: inherit;
  margin: 0;
}
#jitlings-course code {
  font-size: 0.92em;
  line-height: inherit;
  overflow-wrap: anywhere;
}
#jitlings-course > header {
  border-bottom: 1px solid var(--jp-border-color2);
  padding: 12px;
}
#jitlings-course progress {
  accent-color: var(--jp-success-color1);
  margin: 4px 0 8px;
  width: 100%;
}
#jitlings-course > nav {
  flex: 1;
  overflow-y: auto;
}
#jitlings-course summary {
  cursor: pointer;
  display: flex;
  gap: 6px;
  padding: 5px 12px 5px 8px;
}
#jitlings-course summary::before {
  content: '▸' / '';
  width: 10px;
}
#jitlings-course [open] > summary::before {
  content: '▾' / '';
}
#jitlings-course .jl-name {
  flex: 1;
}
#jitlings-course [aria-current='true'] .jl-name {
  font-weight: 600;
}
#jitlings-course :is(.jl-lesson, label) {
  align-items: center;
  display: flex;
}
#jitlings-course label {
  gap: 2px;
  padding-right: 12px;
}
#jitlings-course > section {
  border-top: 2px solid var(--jp-brand-color1);
  display: flex;
  flex-direction: column;
  gap: 8px;
  max-height: 55%;
  padding: 12px;
}
#jitlings-course ol {
  margin: 0;
  overflow-y: auto;
  padding-left: 20px;
}
#jitlings-course li + li {
  margin-top: 6px;
}

.jl-button,
.jl-entry,
.jl-link,
.jl-choice > button {
  background: none;
  border: none;
  color: inherit;
  cursor: pointer;
  font: inherit;
  text-align: left;
}
:is(#jitlings-course, .jl-question, .jl-lesson-links) :focus-visible {
  outline: 2px solid var(--jp-brand-color1);
  outline-offset: -2px;
}
.jl-button,
.jl-choice > button {
  border: 1px solid var(--jp-border-color1);
  border-radius: 4px;
  padding: 4px 8px;
}
.jl-button:hover,
.jl-entry:hover,
.jl-entry[aria-current='true'],
.jl-choice > button:hover,
#jitlings-course summary:hover {
  background: var(--jp-layout-color2);
}
.jl-button[aria-disabled='true'] {
  background: none;
  color: var(--jp-ui-font-color2);
  cursor: default;
}
.jl-next {
  border-color: var(--jp-brand-color1);
  width: 100%;
}
.jl-actions {
  display: flex;
  flex-wrap: wrap;
  gap: 6px;
}
.jl-entry {
  display: flex;
  gap: 6px;
  padding: 3px 12px 3px 24px;
  width: 100%;
}
.jl-mark {
  align-self: start;
  border-radius: 4px;
  flex: 0 0 18px;
  text-align: center;
}
.jl-mark[title='passed'] {
  background: #2e7d32;
  color: #fff;
}
.jl-mark[title='tried'] {
  background: #d32f2f;
  color: #fff;
}
.jl-link {
  color: var(--jp-content-link-color);
  padding: 2px 4px;
}
.jl-link:hover {
  text-decoration: underline;
}
.jl-quiet {
  color: var(--jp-ui-font-color2);
  font-size: var(--jp-ui-font-size1);
}

.jl-lesson-links {
  background: var(--jp-layout-color1);
  border-bottom: 1px solid var(--jp-border-color2);
  font-size: var(--jp-ui-font-size1);
  min-height: 28px;
}
.jl-lesson-links nav {
  align-items: center;
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto minmax(0, 1fr);
  height: 100%;
  padding: 0 8px;
}
.jl-lesson-links span:last-child {
  text-align: right;
}
.jl-lesson-links .jl-link {
  max-width: 100%;
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}

.jl-checking:not(:empty) {
  color: var(--jp-ui-font-color2);
  margin-left: calc(var(--jp-cell-prompt-width) + var(--jp-cell-collapser-width));
  padding: 8px 4px;
}

/* A folded output is labelled with the first line of its raw HTML, which may hold an answer. */
.jl-course .jp-OutputPlaceholder .jp-PlaceholderText {
  display: none;
}
.jl-course .jp-OutputPlaceholder .jp-Placeholder-contentContainer::before {
  color: var(--jp-ui-font-color2);
  content: 'Click here to show the output';
}

/* A question is drawn in place of its cell's source and output. An error in it stays in view. */
.jl-withheld,
.jl-asks > .jp-Cell-inputWrapper,
.jl-asks .jp-OutputCollapser,
.jl-asks .jp-OutputArea-child:has(.jl-predict, .jl-asleep) {
  display: none !important;
}
.jl-asks > .jl-question {
  border-left: 4px solid var(--jp-brand-color1);
  margin-left: calc(var(--jp-cell-prompt-width) + var(--jp-cell-collapser-width));
  padding: 4px 12px;
}
.jl-asks.jp-mod-active {
  box-shadow: inset var(--jp-cell-collapser-width) 0 var(--jp-brand-color1);
}
/* Tall, since even the next heading may give the answer away. */
.jl-question .jl-veil {
  border: 1px dashed var(--jp-border-color1);
  border-radius: 4px;
  height: 55vh;
  margin-top: 12px;
  padding: 12px;
}
.jl-choice {
  margin: 6px 0;
}
.jl-choice > button[aria-pressed='true'] {
  border-color: var(--jp-brand-color1);
  box-shadow: inset 0 0 0 1px var(--jp-brand-color1);
}
.jl-choice > div:not(:empty) {
  padding: 4px 8px;
}
.jl-course .jp-RenderedHTMLCommon a code {
  color: inherit;
}
`,""]),o.d(r,{},{A:a})},23(e){e.exports=function(e){var r=[];return r.toString=function(){return this.map(function(r){var o="",t=void 0!==r[5];return r[4]&&(o+="@supports (".concat(r[4],") {")),r[2]&&(o+="@media ".concat(r[2]," {")),t&&(o+="@layer".concat(r[5].length>0?" ".concat(r[5]):""," {")),o+=e(r),t&&(o+="}"),r[2]&&(o+="}"),r[4]&&(o+="}"),o}).join("")},r.i=function(e,o,t,n,i){"string"==typeof e&&(e=[[null,e,void 0]]);var a={};if(t)for(var l=0;l<this.length;l++){var s=this[l][0];null!=s&&(a[s]=!0)}for(var c=0;c<e.length;c++){var p=[].concat(e[c]);t&&a[p[0]]||(void 0!==i&&(void 0===p[5]||(p[1]="@layer".concat(p[5].length>0?" ".concat(p[5]):""," {").concat(p[1],"}")),p[5]=i),o&&(p[2]&&(p[1]="@media ".concat(p[2]," {").concat(p[1],"}")),p[2]=o),n&&(p[4]?(p[1]="@supports (".concat(p[4],") {").concat(p[1],"}"),p[4]=n):p[4]="".concat(n)),r.push(p))}},r}},22(e){e.exports=function(e){return e[1]}},14(e,r,o){o.r(r);var t=o(15),n=o.n(t),i=o(16),a=o.n(i),l=o(17),s=o.n(l),c=o(18),p=o.n(c),d=o(19),u=o.n(d),f=o(20),h=o.n(f),j=o(21),v={};v.styleTagTransform=h(),v.setAttributes=p(),v.insert=s().bind(null,"head"),v.domAPI=a(),v.insertStyleElement=u(),n()(j.A,v);let g=j.A&&j.A.locals?j.A.locals:void 0;o.d(r,{},{default:g})},15(e){var r=[];function o(e){for(var o=-1,t=0;t<r.length;t++)if(r[t].identifier===e){o=t;break}return o}function t(e,t){for(var n={},i=[],a=0;a<e.length;a++){var l=e[a],s=t.base?l[0]+t.base:l[0],c=n[s]||0,p="".concat(s," ").concat(c);n[s]=c+1;var d=o(p),u={css:l[1],media:l[2],sourceMap:l[3],supports:l[4],layer:l[5]};if(-1!==d)r[d].references++,r[d].updater(u);else{var f=function(e,r){var o=r.domAPI(r);return o.update(e),function(r){r?(r.css!==e.css||r.media!==e.media||r.sourceMap!==e.sourceMap||r.supports!==e.supports||r.layer!==e.layer)&&o.update(e=r):o.remove()}}(u,t);t.byIndex=a,r.splice(a,0,{identifier:p,updater:f,references:1})}i.push(p)}return i}e.exports=function(e,n){var i=t(e=e||[],n=n||{});return function(e){e=e||[];for(var a=0;a<i.length;a++){var l=o(i[a]);r[l].references--}for(var s=t(e,n),c=0;c<i.length;c++){var p=o(i[c]);0===r[p].references&&(r[p].updater(),r.splice(p,1))}i=s}}},17(e){var r={};e.exports=function(e,o){var t=function(e){if(void 0===r[e]){var o=document.querySelector(e);if(window.HTMLIFrameElement&&o instanceof window.HTMLIFrameElement)try{o=o.contentDocument.head}catch(e){o=null}r[e]=o}return r[e]}(e);if(!t)throw Error("Couldn't find a style target. This probably means that the value for the 'insert' parameter is invalid.");t.appendChild(o)}},19(e){e.exports=function(e){var r=document.createElement("style");return e.setAttributes(r,e.attributes),e.insert(r,e.options),r}},18(e,r,o){e.exports=function(e){var r=o.nc;r&&e.setAttribute("nonce",r)}},16(e){e.exports=function(e){if("u"<typeof document)return{update:function(){},remove:function(){}};var r=e.insertStyleElement(e);return{update:function(o){var t,n,i;t="",o.supports&&(t+="@supports (".concat(o.supports,") {")),o.media&&(t+="@media ".concat(o.media," {")),(n=void 0!==o.layer)&&(t+="@layer".concat(o.layer.length>0?" ".concat(o.layer):""," {")),t+=o.css,n&&(t+="}"),o.media&&(t+="}"),o.supports&&(t+="}"),(i=o.sourceMap)&&"u">typeof btoa&&(t+="\n/*# sourceMappingURL=data:application/json;base64,".concat(btoa(unescape(encodeURIComponent(JSON.stringify(i))))," */")),e.styleTagTransform(t,r,e.options)},remove:function(){var e;null===(e=r).parentNode||e.parentNode.removeChild(e)}}}},20(e){e.exports=function(e,r){if(r.styleSheet)r.styleSheet.cssText=e;else{for(;r.firstChild;)r.removeChild(r.firstChild);r.appendChild(document.createTextNode(e))}}}}]);