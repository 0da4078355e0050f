# frozen_string_literal: true

# Makes a page of a body in Forem's ten steps, on the libraries that Forem uses.
# It reads one JSON string a line, and answers each with {"html"} or {"refusal"}.
#
# Change it only to be more like Forem, never to let a body pass. What needs
# Forem's database or the network is left out: every embed answers, every
# mention names a user, and TeX, emoji codes and images stay as they are.

require "cgi"
require "json"
require "liquid"
require "nokogiri"
require "redcarpet"
require "rouge"
require "rouge/plugins/redcarpet"

# The article is not saved.
class Refusal < StandardError; end

# Steps 1 to 5 work on the body's text, with no regard for its structure.
module Text
  module_function

  # @param body [String]
  # @return [String] what the first Markdown pass reads
  def prepare(body)
    body = repair(body.gsub("\r\n", "\n"))
    body = body.sub(/\A\s*---[ \t]*\n.*?^---[ \t]*$\n?/m, "").gsub(/!\[image description\]/i, "![ ]")
    outside_code = body.gsub(/(~~~|`{1,3}).*?\1/m, "")
    raise Refusal, "Invalid markdown detected" if outside_code.match?(%r{src=["'](?:data|&)|data:text/html[,;]}i)

    shield(code_elements(pipes(deep_links(body))))
  end

  # @param body [String]
  # @return [String] with the repairs that are meant for front matter
  def repair(body)
    %w[title description].each do |key|
      body = body.sub(/---.*?---/m) { |part| part.gsub(/#{key}: ?(.*)\n/) { |line| quoted(key, $1) || line } }
    end
    body = body.gsub(/---.*?---/m) { |part| part.gsub(/^published: /i, "published: ") }
    body = body.gsub(/\ntags:.*\n/) { |line| line.gsub(" #", ",").delete("#").gsub(":,", ": ") }
    fenced = false
    body.lines.map do |line|
      fenced = !fenced if (fence = line.include?("```"))
      fenced && !fence ? line : line.gsub(/(?<!`)@_\w+_/) { |name| name.gsub("_") { "\\_" } }
    end.join
  end

  # @param key [String]
  # @param value [String]
  # @return [String, nil] the line, unless the value has its quotes
  def quoted(key, value)
    %(#{key}: "#{value.gsub(/(?<!\\)"/) { '\\"' }}"\n) unless value.match?(/\A(["']).*\1\z/)
  end

  # @param body [String]
  # @return [String]
  def deep_links(body)
    body.gsub(/^(?: {16,}|\t{4,})[-*+ \d.]* .*$/) { |line| line.gsub(/\[([^\]]*)\]\(([^)]*)\)/, '<a href="\2">\1</a>') }
  end

  # @param body [String]
  # @return [String] with each escaped pipe outside code as an entity
  def pipes(body)
    fence = nil
    body.lines.map do |line|
      if fence
        fence = nil if line.match?(/\A\s*#{fence}+\s*\z/)
      elsif !(fence = line[/\A\s*(```+|~~~+)/, 1])
        next line.gsub(/(`+).*?\1|(?<!\\)\\\|/) { |found| found == "\\|" ? "&#124;" : found }
      end
      line
    end.join
  end

  # @param body [String]
  # @return [String]
  def code_elements(body)
    body.match?(/^<code>$/) && !body.include?("<pre>") ? body.gsub(%r{^</?code>$}, "\n```\n") : body
  end

  # @param body [String]
  # @return [String] with raw tags around whatever has the delimiters of code
  def shield(body)
    body.gsub(/[[:space:]]*(```+|~~~+).*?\1|``.+?``|`.+?`/m) do |code|
      code = code.gsub(/\{(% (?:end)?raw %)\}/, '{----\1----}')
      code.include?("```") ? "\n{% raw %}\n#{code}\n{% endraw %}\n" : "{% raw %}#{code}{% endraw %}"
    end
  end
end

# Steps 6 and 9. Nothing here escapes an attribute, since Forem does not.
class Renderer < Redcarpet::Render::HTML
  include Rouge::Plugins::Redcarpet

  EXTENSIONS = %i[autolink fenced_code_blocks footnotes lax_spacing no_intra_emphasis strikethrough tables].to_h { [_1, true] }

  # @param text [String]
  # @return [String] HTML
  def self.render(text) = Redcarpet::Markdown.new(new(hard_wrap: true), EXTENSIONS).render(text)

  # @param code [String]
  # @param language [String, nil]
  # @return [String]
  def block_code(code, language)
    language = language.to_s.downcase
    return super(code, language) if language != "mermaid" || code.strip.empty?

    %(<pre data-lang="mermaid"><code>#{CGI.escapeHTML(code.strip)}</code></pre>\n)
  end

  # @param address [String, nil]
  # @param title [String, nil]
  # @param alt [String, nil]
  # @return [String]
  def image(address, title, alt)
    "<img#{{ src: address.to_s, title:, alt: }.compact.map { |name, value| %( #{name}="#{value}") }.join}/>"
  end

  # @param address [String, nil]
  # @param _title [String, nil]
  # @param content [String, nil]
  # @return [String, nil] nil leaves the link as it is written
  def link(address, _title, content)
    if content&.include?("<img") && (img = Nokogiri::HTML(content).at_css("img"))
      return %(<a href="#{address}">#{image(img['src'], img['title'], img['alt'])}</a>)
    end
    return if content&.match?(%r{<a\s.+/a>})

    base = case address
           when nil, /\w:/ then ""
           when /\./ then "//"
           when /\A#/ then ""
           else "https://dev.to"
           end
    %(<a href="#{base}#{address}">#{content}</a>)
  end

  # @param content [String]
  # @param level [Integer]
  # @return [String]
  def header(content, level)
    words = Nokogiri::HTML.fragment(content.to_s).text.encode(xml: :text).downcase.gsub(/\p{Emoji_Presentation}/, "")
    name = words.strip.gsub(/[[:punct:]]/, "").gsub(/\s+/, "-")
    %(<h#{level}>\n  <a name="#{name}" href="##{name}" class="anchor">\n  </a>\n  #{content}\n</h#{level}>\n)
  end
end

# Step 7.
module AllowList
  ELEMENTS = %w[
    h1 h2 h3 h4 h5 h6 p br hr blockquote pre center ul ol li dl dt dd table thead tbody tfoot tr th td col colgroup
    img video source figcaption a b strong em u del mark small sub sup span code kbd q cite abbr time ruby rp rt
    svg g defs use title path line rect circle ellipse polygon polyline stop filter
  ].freeze
  ATTRIBUTES = %w[alt colspan controls data-lang height href id loop name poster rel rowspan span src start title type value width].freeze

  module_function

  # @param html [String]
  # @return [String]
  def apply(html)
    page = Nokogiri::HTML.fragment(html)
    page.children.each { scrub(_1) }
    page.to_html(encoding: "UTF-8")
  end

  # @param node [Nokogiri::XML::Node]
  # @return [void]
  def scrub(node)
    return node.replace(Nokogiri::XML::Text.new(node.content, node.document)) if node.cdata?
    return if node.text?

    node.children.each { scrub(_1) }
    if !node.element? || !(ELEMENTS.include?(node.name) || code_frame?(node))
      node.children.each { node.add_previous_sibling(_1) }
      node.remove
    elsif !node["class"]&.include?("highlight") && !(node.name == "span" && node.parent.name == "code")
      node.attribute_nodes.each { ATTRIBUTES.include?(_1.name) ? _1.value = _1.value.gsub(/\{%|%\}/, "") : _1.remove }
    end
  end

  # @param node [Nokogiri::XML::Element]
  # @return [Boolean]
  def code_frame?(node)
    node.name == "div" && node.parent.fragment? && node.values == ["highlight"] && node.child&.name == "pre"
  end
end

# Step 8: Forem's changes to Liquid, and its tags.
module Tags
  # A variable is printed as it is written.
  module Variable
    # @param markup [String]
    def initialize(markup, _context) = @markup = markup

    # @return [String]
    def render(_context) = "{{#{@markup}}}"
  end
  Liquid::Variable.prepend(Variable)

  # Only a closing tag with nothing more in it ends a raw block.
  Liquid::Raw.send(:remove_const, :FullTokenPossiblyInvalid)
  Liquid::Raw.const_set(:FullTokenPossiblyInvalid, /\A(.*)\{%\s*(\w+)\s*%\}\z/m)

  class Disabled < Liquid::Tag
    # @raise [Refusal]
    def parse(_tokens) = raise(Refusal, "Liquid's #{tag_name} tag is disabled")
  end

  class Embed < Liquid::Tag
    # @return [String]
    def render(_context)
      target = Nokogiri::HTML.fragment(@markup).text.strip
      raise Refusal, "Invalid URL in the #{tag_name} tag" if target.empty? || (tag_name == "embed" && !target.match?(%r{\Ahttps?://}))

      %(<div class="embed" data-url="#{CGI.escapeHTML(target)}"></div>\n)
    end
  end

  class Katex < Liquid::Block
    # @return [String]
    def render(context)
      name = @markup.include?("inline") ? "span" : "div"
      %(<#{name} class="katex-element">#{CGI.escapeHTML(Nokogiri::HTML(super, nil, 'UTF-8').text)}</#{name}>)
    end
  end

  class Details < Liquid::Block
    # @return [String]
    def render(context)
      content = Nokogiri::HTML(super, nil, "UTF-8").at_css("body")&.inner_html
      "<details>\n  <summary>#{@markup.strip}</summary>\n  #{content}\n</details>\n"
    end
  end

  {
    Disabled => %w[assign break capture case cycle decrement echo for if ifchanged include increment render tablerow unless],
    Embed => %w[
      embed link post user tag comment devcomment podcast organization org listing youtube vimeo twitch twitter tweet gist
      github codepen codesandbox jsfiddle jsitor glitch replit stackblitz dotnetfiddle kotlin instagram spotify soundcloud
      speakerdeck slideshare asciinema loom medium reddit stackoverflow stackexchange wikipedia blogcast bluesky mastodon
    ],
    Katex => %w[katex],
    Details => %w[details spoiler collapsible],
    Liquid::Block => %w[card cta runkit]
  }.each { |tag, names| names.each { Liquid::Template.register_tag(_1, tag) } }
end

# Step 10.
module CleanUp
  HIDDEN_RAW = /\{----(% (?:end)?raw %)----\}/

  module_function

  # @param html [String]
  # @return [String]
  def apply(html)
    page = Nokogiri::HTML(html.gsub(HIDDEN_RAW, '{\1}'), nil, "UTF-8")
    page.css("ul > br, ol > br, li > br").remove
    page.css("p").each { |p| p.remove if p.children.all? { _1.name == "br" || (_1.text? && _1.content.strip.empty?) } }
    page.xpath("//body/div/pre/code").each { restore_raw_tags(_1) if _1.text.match?(HIDDEN_RAW) }
    page.xpath("//text()[contains(., '@') and not(ancestor::a or ancestor::code)]").each do |text|
      text.replace(text.to_html.gsub(/\B@[\w-]+/, '<a class="mentioned-user">\0</a>'))
    end
    page.at_css("body")&.inner_html(encoding: "UTF-8").to_s
  end

  # Rouge has cut the tags into pieces. Any piece near one that could be theirs loses its dashes.
  #
  # @param code [Nokogiri::XML::Element]
  # @return [void]
  def restore_raw_tags(code)
    pieces = code.children.map(&:content)
    code.children.each_with_index do |piece, i|
      piece.content = pieces[i].delete("-") if pieces[i, 3].intersect?(%w[{ } raw endraw ----])
    end
  end
end

# @param body [String]
# @return [Hash{Symbol => String}]
def answer(body)
  html = AllowList.apply(Renderer.render(Text.prepare(body)))
  { html: CleanUp.apply(Renderer.render(Liquid::Template.parse(html).render!)).scrub }
rescue Refusal, Liquid::Error => e
  { refusal: e.message.scrub }
end

$stdout.sync = true
$stdin.each_line { puts JSON.generate(answer(JSON.parse(_1))) }
